rule taxonomy:
    """Place the classes in a taxonomy. It runs early, since labels are what most often fails."""
    input:
        manifest=paths.manifest,
    output:
        paths.taxonomy,
    log:
        paths.log(paths.taxonomy),
    priority: 9
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 2),
        runtime=minutes(10),
    params:
        job=lambda w: plan.classification.taxonomy_job(w),
        options=plan.options,
    shell:
        COMMAND


rule similarity:
    """One measure between every two classes."""
    input:
        manifest=paths.manifest,
        split=plan.classification.first_split,
        classes=paths.taxonomy,
    output:
        paths.similarity,
    log:
        paths.log(paths.similarity),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    params:
        job=lambda w: job("classification.similarity", w),
        options=plan.options,
    shell:
        COMMAND


rule label_text:
    """Encode the classes' names, if the network reads text."""
    input:
        classes=paths.taxonomy,
        network=paths.network,
    output:
        paths.label_text,
    log:
        paths.log(paths.label_text),
    conda:
        "../../envs/deep.yaml"
    threads: 1
    resources:
        mem_mb=memory(3000),
        runtime=minutes(20),
    params:
        job=lambda w: job("classification.label_text", w),
        options=plan.options,
    shell:
        COMMAND


rule look_alikes:
    """Find the training images that are nearly the same picture."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        parts=plan.classification.parts,
    output:
        paths.look_alikes,
    log:
        paths.log(paths.look_alikes),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1000, 4),
        runtime=minutes(10, 0.02),
    params:
        job=lambda w: job("classification.look_alikes", w),
        options=plan.options,
    shell:
        COMMAND


rule fusion:
    """Weigh a fused feature's parts on training images."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        alike=paths.look_alikes,
        parts=plan.classification.parts,
    output:
        paths.fused,
    log:
        paths.log(paths.fused),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1500, 6, row_by_class=32),
        runtime=minutes(20, 0.02),
    params:
        job=lambda w: job("classification.fusion", w),
        options=plan.options,
    shell:
        COMMAND


rule pca:
    """Reduce a feature with PCA fitted on training images."""
    input:
        split=paths.split,
        features=plan.classification.features,
    output:
        paths.pca,
    log:
        paths.log(paths.pca),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(700, 2.75),
        runtime=minutes(10, 0.01),
    params:
        job=lambda w: plan.classification.pca_job(w),
        options=plan.options,
    shell:
        COMMAND


rule metric:
    """Learn a space. It does not depend on k."""
    input:
        unpack(plan.classification.metric_inputs),
        manifest=paths.manifest,
        split=paths.split,
        alike=paths.look_alikes,
    output:
        paths.metric,
    log:
        paths.log(paths.metric),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1500, 4, row_by_class=32, test_row_by_class=16),
        runtime=minutes(20, 0.5),
    params:
        job=lambda w: plan.classification.metric_job(w),
        options=plan.options,
    shell:
        COMMAND


rule predictions:
    """Vote, calibrate and score."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        alike=paths.look_alikes,
        classes=paths.taxonomy,
        metric=paths.metric,
    output:
        paths.predictions,
    log:
        paths.log(paths.predictions),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1200, 3, row_by_class=32, test_row_by_class=16),
        runtime=minutes(5, 0.1),
    params:
        job=lambda w: plan.classification.predictions_job(w),
        options=plan.options,
    shell:
        COMMAND


rule cosine:
    """Retrieval by the plain descriptor, as a baseline."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        classes=paths.taxonomy,
        features=plan.classification.features,
    output:
        paths.cosine,
    log:
        paths.log(paths.cosine),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1200, 2),
        runtime=minutes(10),
    params:
        job=lambda w: job("classification.cosine", w),
        options=plan.options,
    shell:
        COMMAND


rule unknowns:
    """Fit without some classes, and see whether their images are noticed."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        classes=paths.taxonomy,
        parts=plan.classification.parts,
    output:
        paths.unknowns,
    log:
        paths.log(paths.unknowns),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1500, 6, row_by_class=32, test_row_by_class=16),
        runtime=minutes(20, 0.5),
    params:
        job=lambda w: plan.classification.unknowns_job(w),
        options=plan.options,
    shell:
        COMMAND
