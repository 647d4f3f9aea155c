checkpoint unpack:
    """Fetch a dataset's archive, verify its checksum and unpack it."""
    output:
        directory(paths.unpacked),
    log:
        paths.log(paths.unpacked),
    localrule: True  # cluster nodes often cannot reach the internet
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(120),
    params:
        job=lambda w: plan.job("unpack", w, **plan.config["datasets"][w.dataset]["archive"]),
    shell:
        COMMAND


rule listing:
    """List the images and their labels."""
    input:
        plan.unpacked,
    output:
        paths.listing,
    log:
        paths.log(paths.listing),
    priority: 9
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(20),
    params:
        job=lambda w: plan.listing(w),
    shell:
        COMMAND


rule inspection:
    """Open one shard's images. It reruns when its own files change, and no others."""

    # Not the listing: while even an ancient() input is due, Snakemake overlooks changed params.
    input:
        plan.unpacked,
    output:
        paths.inspection,
    log:
        paths.log(paths.inspection),
    priority: 9
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(2500, 3),
        runtime=minutes(20),
    params:
        job=lambda w: plan.inspecting(w),
    shell:
        COMMAND


rule manifest:
    """Report or drop unreadable images, and link identical ones."""
    input:
        paths.listing,
        lambda w: plan.per_shard(paths.inspection, w),
    output:
        paths.manifest,
    log:
        paths.log(paths.manifest),
    priority: 9
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 4),
        runtime=minutes(10),
    params:
        job=lambda w: plan.job(
            "manifest",
            w,
            tasks=plan.tasks_of(w.dataset),
            skip_unreadable=plan.config["datasets"][w.dataset]["skip_unreadable"],
        ),
    shell:
        COMMAND


rule split:
    """Draw a seeded, stratified split and its validation part."""
    input:
        paths.manifest,
    output:
        paths.split,
    log:
        paths.log(paths.split),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 4),
        runtime=minutes(10),
    params:
        job=lambda w: plan.job(
            "split", w, test_fraction=plan.config["datasets"][w.dataset]["test_fraction"]
        ),
    shell:
        COMMAND
