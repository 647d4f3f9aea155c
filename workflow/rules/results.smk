rule classification_table:
    """A row per run, and the paper's Tables 2 and 3."""
    input:
        predictions=lambda w: plan.results.predictions(),
    output:
        [
            report(path, caption="../captions/classification.rst", category="Tables")
            for path in paths.table("classification")
        ],
    log:
        paths.log(paths.table("classification")[0]),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.classification_job("classification_table", w),
        options=plan.options,
    shell:
        COMMAND


rule semantics_table:
    """Paired differences against no semantics and against a shuffled taxonomy."""
    input:
        predictions=lambda w: plan.results.predictions(controls=True),
    output:
        [
            report(path, caption="../captions/semantics.rst", category="Tables")
            for path in paths.table("semantics")
        ],
    log:
        paths.log(paths.table("semantics")[0]),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.classification_job("semantics_table", w),
        options=plan.options,
    shell:
        COMMAND


rule retrieval_table:
    """How well each run finds related images."""
    input:
        predictions=lambda w: plan.results.predictions(controls=True),
        cosines=plan.results.cosines(),
    output:
        [
            report(path, caption="../captions/retrieval.rst", category="Tables")
            for path in paths.table("retrieval")
        ],
    log:
        paths.log(paths.table("retrieval")[0]),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.classification_job("retrieval_table", w),
        options=plan.options,
    shell:
        COMMAND


rule unknowns_table:
    """How well each method notices classes that it never saw."""
    input:
        unknowns=lambda w: plan.results.unknowns(),
    output:
        [
            report(path, caption="../captions/unknowns.rst", category="Tables")
            for path in paths.table("unknowns")
        ],
    log:
        paths.log(paths.table("unknowns")[0]),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.classification_job("unknowns_table", w),
        options=plan.options,
    shell:
        COMMAND


rule annotation_table:
    """A row per run and protocol, and the paper's Table 2."""
    input:
        annotations=lambda w: plan.results.annotations(),
    output:
        [
            report(path, caption="../captions/annotation.rst", category="Tables")
            for path in paths.table("annotation")
        ],
    log:
        paths.log(paths.table("annotation")[0]),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.annotation_job("annotation_table", w),
        options=plan.options,
    shell:
        COMMAND


rule gains_table:
    """Each annotator's paired gain over 2pknn."""
    input:
        annotations=lambda w: plan.results.annotations(),
    output:
        [
            report(path, caption="../captions/gains.rst", category="Tables")
            for path in paths.table("gains")
        ],
    log:
        paths.log(paths.table("gains")[0]),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.annotation_job("gains_table", w),
        options=plan.options,
    shell:
        COMMAND


rule keyword_table:
    """Each run's scores by keyword."""
    input:
        annotations=lambda w: plan.results.annotations(w.dataset),
    output:
        report(paths.keyword_table, caption="../captions/labels.rst", category="Tables"),
    log:
        paths.log(paths.keyword_table),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.annotation_job("keyword_table", w),
        options=plan.options,
    shell:
        COMMAND


rule dataset_table:
    """The annotation paper's Table 1."""
    input:
        unpack(plan.results.dataset_inputs),
    output:
        [
            report(path, caption="../captions/datasets.rst", category="Tables")
            for path in paths.table("datasets")
        ],
    log:
        paths.log(paths.table("datasets")[0]),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.both_tasks_job("dataset_table", w),
        options=plan.options,
    shell:
        COMMAND


rule concept_table:
    """The paper's Table 4: what each class is taken for. And each run's scores by class."""
    input:
        classes=paths.taxonomy,
        predictions=lambda w: plan.results.predictions(w.dataset),
    output:
        report(paths.concept_table, caption="../captions/concepts.rst", category="Tables"),
        report(paths.class_table, caption="../captions/labels.rst", category="Tables"),
    log:
        paths.log(paths.concept_table),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.results.classification_job("concept_table", w),
        options=plan.options,
    shell:
        COMMAND


rule model:
    """Pack the run that did best on validation images."""
    input:
        unpack(plan.results.model_inputs),
        manifest=paths.manifest,
    output:
        paths.model,
    log:
        paths.log(paths.model),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 3, row_by_class=32),
        runtime=minutes(10, 0.01),
    params:
        job=lambda w: plan.results.model_job(w),
        options=plan.options,
    shell:
        COMMAND


rule audit:
    """The training images, the likeliest mislabelled first."""
    input:
        model=paths.model,
    output:
        paths.audit,
    log:
        paths.log(paths.audit),
    conda:
        "../../envs/semetric.yaml"
    threads: threads_by_size
    resources:
        mem_mb=memory(1500, 6, row_by_class=40),
        runtime=minutes(20, 0.5),
    params:
        job=lambda w: job("results.audit", w),
        options=plan.options,
    shell:
        COMMAND


rule classification_figures:
    """Similarity matrices, the paper's Figure 3, and views of the chosen run."""
    input:
        unpack(plan.results.figure_inputs),
        model=paths.model,
    output:
        report(
            directory(paths.figures("classification")),
            caption="../captions/classification_figures.rst",
            category="Classification",
            subcategory="{dataset}",
            patterns=["{name}.svg"],
        ),
    log:
        paths.log(paths.figures("classification")),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500, 1),
        runtime=minutes(20),
    params:
        job=lambda w: plan.results.classification_job(
            "classification_figures", w, focus=plan.config.classification.focus
        ),
        options=plan.options,
    shell:
        COMMAND


rule annotation_figures:
    """The paper's Figure 2."""
    input:
        annotations=lambda w: plan.results.model_inputs(w)["annotations"],
    output:
        report(
            directory(paths.figures("annotation")),
            caption="../captions/annotation_figures.rst",
            category="Annotation",
            subcategory="{dataset}",
            patterns=["{name}.svg"],
        ),
    log:
        paths.log(paths.figures("annotation")),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500, 1),
        runtime=minutes(20),
    params:
        job=lambda w: plan.results.annotation_job("annotation_figures", w),
        options=plan.options,
    shell:
        COMMAND


rule report:
    """One self-contained page, and a file for each of its tables."""
    input:
        unpack(plan.results.report_inputs),
    output:
        report(paths.report, caption="../captions/report.rst", category="Report"),
        directory(paths.report_tables),
    log:
        paths.log(paths.report),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500, 2),
        runtime=minutes(20),
    params:
        job=lambda w: plan.results.report_job(w),
        options=plan.options,
    shell:
        COMMAND
