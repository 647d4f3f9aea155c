rule neighbourhoods:
    """Each training image's nearest images under every label."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        features=plan.annotation.features,
    output:
        paths.neighbourhoods,
    log:
        paths.log(paths.neighbourhoods),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1000, 4, row_by_keyword=100),
        runtime=minutes(10, 0.02),
    params:
        job=lambda w: plan.annotation.neighbourhoods_job(w),
        options=plan.options,
    shell:
        COMMAND


rule global_metric:
    """Learn the metric that every label starts from."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        features=plan.annotation.features,
        neighbourhoods=paths.neighbourhoods,
    output:
        paths.global_metric,
    log:
        paths.log(paths.global_metric),
    priority: 1
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1000, 4, row_by_keyword=100),
        runtime=minutes(10, 0.02),
    params:
        job=lambda w: plan.annotation.global_metric_job(w),
        options=plan.options,
    shell:
        COMMAND


rule label_metrics:
    """Learn the metrics of one shard of the labels."""
    input:
        manifest=paths.manifest,
        split=paths.split,
        features=plan.annotation.features,
        start=paths.global_metric,
    output:
        paths.label_metrics,
    log:
        paths.log(paths.label_metrics),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500, 3, row_by_keyword=100),
        runtime=minutes(20, 0.02),
    params:
        job=lambda w: plan.annotation.label_metrics_job(w),
        options=plan.options,
    shell:
        COMMAND


rule annotations:
    """Train an annotator and tag the test images."""
    input:
        unpack(plan.annotation.learned_before),
        manifest=paths.manifest,
        split=paths.split,
        features=plan.annotation.features,
    output:
        paths.annotations,
    log:
        paths.log(paths.annotations),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(2000, 4, row_by_keyword=100),
        runtime=minutes(20, 0.05),
    params:
        job=lambda w: plan.annotation.annotations_job(w),
        options=plan.options,
    shell:
        COMMAND
