rule classification_table:
    """A row per run, and the paper's Tables 2 and 3."""
    input:
        plan.per_run(paths.predictions),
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
        mem_mb=memory(1000, 0.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.job("classification_table", w, **plan.presentation("classification")),
    shell:
        COMMAND


rule semantics_table:
    """Paired differences against no semantics and against a shuffled taxonomy."""
    input:
        plan.per_run(paths.predictions, controls=True),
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
        mem_mb=memory(1000, 0.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.job("semantics_table", w, **plan.presentation("classification")),
    shell:
        COMMAND


rule annotation_table:
    """A row per run and protocol, and the paper's Table 2."""
    input:
        plan.per_annotation(paths.annotations),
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
        mem_mb=memory(1000, 0.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.job("annotation_table", w, **plan.presentation("annotation")),
    shell:
        COMMAND


rule concept_table:
    """The paper's Table 4: what each class is taken for."""
    input:
        paths.taxonomy,
        lambda w: plan.per_run(paths.predictions, dataset=w.dataset),
    output:
        report(paths.concept_table, caption="../captions/concepts.rst", category="Tables"),
    log:
        paths.log(paths.concept_table),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 0.5),
        runtime=minutes(10),
    params:
        job=lambda w: plan.job("concept_table", w, **plan.presentation("classification")),
    shell:
        COMMAND


rule model:
    """Pack the run that did best on validation images."""
    input:
        lambda w: plan.first_seed_inputs(w, "classification"),
        lambda w: plan.first_seed_inputs(w, "annotation"),
    output:
        paths.model,
    log:
        paths.log(paths.model),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 3),
        runtime=minutes(10, 0.01),
    params:
        job=lambda w: plan.job("model", w, seeds=plan.first_seeds(w.dataset)),
    shell:
        COMMAND


rule classification_figures:
    """Similarity matrices, the paper's Figure 3, and views of the chosen run."""
    input:
        paths.model,
        lambda w: plan.first_seed_inputs(w, "classification"),
        lambda w: plan.per_run(paths.predictions, dataset=w.dataset),
        lambda w: expand(
            paths.similarity, dataset=w.dataset, measure=plan.classification["measures"]
        ),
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
        job=lambda w: plan.job(
            "classification_figures",
            w,
            **plan.presentation("classification"),
            focus=plan.classification["focus"],
        ),
    shell:
        COMMAND


rule annotation_figures:
    """The paper's Figure 2."""
    input:
        paths.model,
        lambda w: plan.first_seed_inputs(w, "annotation"),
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
        job=lambda w: plan.job("annotation_figures", w, **plan.presentation("annotation")),
    shell:
        COMMAND


rule report:
    """One self-contained page."""
    input:
        plan.report_inputs(),
    output:
        report(paths.report, caption="../captions/report.rst", category="Report"),
    log:
        paths.log(paths.report),
    conda:
        "../../envs/semetric.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500, 1),
        runtime=minutes(20),
    params:
        job=lambda w: plan.job("report", w, **plan.presentation()),
    shell:
        COMMAND
