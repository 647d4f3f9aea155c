rule network:
    """Fetch a pretrained model once."""
    output:
        paths.network,
    log:
        paths.log(paths.network),
    priority: 8
    localrule: True
    conda:
        "../../envs/deep.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(60),
    params:
        job=lambda w: plan.job("network", w, **plan.network_source(w)),
    shell:
        COMMAND


rule codebook:
    """Fit visual words on training images."""
    input:
        paths.manifest,
        plan.codebook_split,
    output:
        paths.codebook,
    log:
        paths.log(paths.codebook),
    priority: 1
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(2500),
        runtime=minutes(30),
    params:
        job=lambda w: plan.describing("codebook", w),
    shell:
        COMMAND


rule descriptors:
    """Describe one shard's images."""
    input:
        paths.inspection,
        plan.descriptor_aids,
    output:
        paths.descriptors,
    log:
        paths.log(paths.descriptors),
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=memory(2500),
        runtime=minutes(60),
    params:
        job=lambda w: plan.describing("descriptors", w),
    shell:
        COMMAND


rule features:
    """Gather the shards in the manifest's order."""
    input:
        paths.manifest,
        lambda w: plan.per_shard(paths.descriptors, w),
    output:
        paths.features,
    log:
        paths.log(paths.features),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 1.5),
        runtime=minutes(10, 0.005),
    params:
        job=lambda w: plan.job("features", w),
    shell:
        COMMAND


rule imported:
    """Join precomputed vectors to the manifest by id."""
    input:
        paths.manifest,
    output:
        paths.imported,
    log:
        paths.log(paths.imported),
    priority: 8
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000, 100),
        runtime=minutes(20),
    params:
        job=lambda w: plan.job("imported", w, **plan.import_of(w.dataset, w.feature)),
    shell:
        COMMAND
