rule network:
    """Fetch a pretrained model once."""
    output:
        paths.network,
    log:
        paths.log(paths.network),
    priority: 8
    localrule: True
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=fixed(1000),
        runtime=minutes(60),
    params:
        job=lambda w: plan.descriptors.network_job(w),
        options=plan.options,
    shell:
        COMMAND


rule codebook:
    """Fit visual words on training images."""
    input:
        manifest=paths.manifest,
        split=plan.descriptors.split,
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
        job=lambda w: plan.descriptors.codebook_job(w),
        options=plan.options,
    shell:
        COMMAND


rule adapted_network:
    """Adapt a network to one split's training images. It has use for a GPU."""
    input:
        manifest=paths.manifest,
        split=plan.descriptors.split,
        classes=plan.descriptors.classes,
        frozen=plan.descriptors.frozen,
        network=paths.network,
    output:
        paths.adapted_network,
    log:
        paths.log(paths.adapted_network),
    priority: 1
    conda:
        "../../envs/deep.yaml"
    threads: 8
    resources:
        mem_mb=memory(6000, 2),
        runtime=minutes(240),
    params:
        job=lambda w: job("descriptors.adapted_network", w),
        options=plan.gpu_options,
    shell:
        COMMAND


rule descriptors:
    """Describe one shard's images with a network. It has use for a GPU."""
    input:
        inspection=paths.inspection,
        codebook=plan.descriptors.codebook,
        network=plan.descriptors.network,
    output:
        paths.descriptors,
    log:
        paths.log(paths.descriptors),
    wildcard_constraints:
        feature=plan.descriptors.pattern(networks=True),
    conda:
        "../../envs/deep.yaml"
    threads: 1
    resources:
        mem_mb=fixed(2500),
        runtime=minutes(60),
    params:
        job=lambda w: plan.descriptors.descriptors_job(w),
        options=plan.gpu_options,
    shell:
        COMMAND


use rule descriptors as classic_descriptors with:
    wildcard_constraints:
        feature=plan.descriptors.pattern(networks=False),
    conda:
        "../../envs/semetric.yaml"
    params:
        job=lambda w: plan.descriptors.descriptors_job(w),
        options=plan.options,


rule features:
    """Gather the shards in the manifest's order."""
    input:
        manifest=paths.manifest,
        shards=plan.descriptors.shards,
        adapted=plan.descriptors.adapted,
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
        job=lambda w: job("descriptors.features", w),
        options=plan.options,
    shell:
        COMMAND


rule imported:
    """Join precomputed vectors to the manifest by id."""
    input:
        manifest=paths.manifest,
    output:
        paths.imported,
    log:
        paths.log(paths.imported),
    priority: 8
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000, per_import=3),
        runtime=minutes(20),
    params:
        job=lambda w: plan.descriptors.imported_job(w),
        options=plan.options,
    shell:
        COMMAND
