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
        job=lambda w: plan.images.unpack_job(w),
        counts=counts,
    shell:
        COMMAND


rule listing:
    """List the images and their labels."""
    input:
        archive=lambda w: plan.images.unpacked(w.dataset),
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
        job=lambda w: plan.images.listing_job(w),
        counts=counts,
    shell:
        COMMAND


rule inspection:
    """Open one shard's images. It reruns when its own files change, and no others."""

    # Not the listing: while even an ancient() input is due, Snakemake overlooks changed params.
    input:
        archive=lambda w: plan.images.unpacked(w.dataset),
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
        job=lambda w: plan.images.inspection_job(w),
        counts=counts,
    shell:
        COMMAND


rule manifest:
    """Report or drop unreadable images, and link identical ones."""
    input:
        listing=paths.listing,
        inspections=lambda w: plan.descriptors.per_shard(paths.inspection, w),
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
        job=lambda w: plan.images.manifest_job(w),
        counts=counts,
    shell:
        COMMAND


rule split:
    """Draw a seeded, stratified split and its validation part."""
    input:
        manifest=paths.manifest,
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
        job=lambda w: plan.images.split_job(w),
        counts=counts,
    shell:
        COMMAND
