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
        mem_mb=fixed(500),
        runtime=minutes(120),
    params:
        job=lambda w: plan.images.unpack_job(w),
        options=plan.options,
    shell:
        COMMAND


rule inspection:
    """Decode one shard's images, to find the unreadable and the identical ones."""
    input:
        archive=lambda w: plan.images.unpacked(w.dataset),
    output:
        paths.inspection,
        paths.kept_inspection,
    log:
        paths.log(paths.inspection),
    priority: 9
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=fixed(1500),
        runtime=minutes(60),
    params:
        job=lambda w: plan.images.inspection_job(w),
        options=plan.options,
    shell:
        COMMAND


rule manifest:
    """Report or drop unreadable images, and link identical ones."""
    input:
        archive=lambda w: plan.images.unpacked(w.dataset),
        inspections=lambda w: plan.images.per_shard(paths.inspection, w),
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
        options=plan.options,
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
        options=plan.options,
    shell:
        COMMAND
