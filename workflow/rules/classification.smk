from semetric.registry import MEASURES


rule taxonomy:
    """Place the classes in a taxonomy. It runs early, since labels are what most often fails."""
    input:
        paths.manifest,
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
        job=lambda w: plan.job("taxonomy", w, source=plan.taxonomy_source(w.dataset)),
    shell:
        COMMAND


rule similarity:
    """One measure between every two classes."""
    input:
        paths.taxonomy,
    output:
        paths.similarity,
    log:
        paths.log(paths.similarity),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 100),
        runtime=minutes(10),
    params:
        job=lambda w: plan.job("similarity", w, MEASURES[w.measure]),
    shell:
        COMMAND


rule pca:
    """Reduce a feature with PCA fitted on training images."""
    input:
        paths.split,
        plan.features,
    output:
        paths.pca,
    log:
        paths.log(paths.pca),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(700, 2.5),
        runtime=minutes(10, 0.01),
    params:
        job=lambda w: plan.job("pca", w, components=plan.classification["pca"]),
    shell:
        COMMAND


rule metric:
    """Learn a space. It does not depend on k."""
    input:
        paths.manifest,
        paths.split,
        plan.metric_inputs,
    output:
        paths.metric,
    log:
        paths.log(paths.metric),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1500, 10),
        runtime=minutes(20, 0.5),
    params:
        job=lambda w: plan.learning(w),
    shell:
        COMMAND


rule predictions:
    """Vote, calibrate and score."""
    input:
        paths.manifest,
        paths.split,
        paths.taxonomy,
        paths.metric,
    output:
        paths.predictions,
    log:
        paths.log(paths.predictions),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(700, 10),
        runtime=minutes(5, 0.1),
    params:
        job=lambda w: plan.job(
            "predictions",
            w,
            decision=plan.decision(w.method),
            backoff=plan.classification["backoff"],
        ),
    shell:
        COMMAND
