"""Where every output goes. A path holds only the wildcards that its content depends on."""

import re


class Layout:
    def __init__(self, output: str) -> None:
        self.output = output
        data = f"{output}/artifacts/{{dataset}}"
        run = "{feature}/{method}/{measure}"

        self.unpacked = f"{output}/downloads/{{dataset}}"
        self.network = f"{output}/networks/{{feature}}.h5"
        self.listings = f"{output}/listings"
        self.inspection = f"{data}/inspection/{{shard}}.h5"
        # Its copy, by which the planner still knows the pictures once the artifacts are deleted.
        self.kept_inspection = f"{self.listings}/{{dataset}}/inspection/{{shard}}.h5"
        self.manifest = f"{data}/manifest.h5"
        self.split = f"{data}/split/seed{{seed}}.h5"
        # {fit} names the training set that a descriptor saw: "given", "seed0"…, or else "plain".
        self.adapted_network = f"{data}/adapted_network/{{feature}}/{{fit}}.h5"
        self.codebook = f"{data}/codebook/{{feature}}/{{fit}}.h5"
        self.descriptors = f"{data}/descriptors/{{feature}}/{{fit}}/{{shard}}.h5"
        self.features = f"{data}/features/{{feature}}/{{fit}}.h5"
        self.imported = f"{data}/imported/{{feature}}.h5"

        self.taxonomy = f"{data}/taxonomy.h5"
        self.similarity = f"{data}/similarity/{{measure}}.h5"
        self.label_text = f"{data}/label_text/{{feature}}.h5"
        self.look_alikes = f"{data}/look_alikes/{{feature}}/seed{{seed}}.h5"
        self.fused = f"{data}/fused/{{feature}}/seed{{seed}}.h5"
        self.cosine = f"{data}/cosine/{{feature}}/seed{{seed}}.h5"
        self.unknowns = f"{data}/unknowns/{{feature}}/{{method}}/seed{{seed}}.h5"
        self.pca = f"{data}/pca/{{feature}}/seed{{seed}}.h5"
        self.metric = f"{data}/metric/{run}/seed{{seed}}.h5"
        self.predictions = f"{data}/predictions/{run}/k{{k}}-seed{{seed}}.h5"

        self.neighbourhoods = f"{data}/neighbourhoods/seed{{seed}}.h5"
        self.global_metric = f"{data}/global_metric/seed{{seed}}.h5"
        self.label_metrics = f"{data}/label_metrics/seed{{seed}}/{{part}}.h5"
        self.annotations = f"{data}/annotations/{{method}}/seed{{seed}}.h5"

        self.model = f"{output}/models/{{dataset}}.h5"
        self.concept_table = f"{output}/tables/concepts/{{dataset}}.md"
        self.class_table = f"{output}/tables/classes/{{dataset}}.csv"
        self.keyword_table = f"{output}/tables/keywords/{{dataset}}.csv"
        self.report_tables = f"{output}/tables/report"
        self.audit = f"{output}/tables/audit/{{dataset}}.csv"
        self.report = f"{output}/report.html"

    def figures(self, task: str) -> str:
        return f"{self.output}/figures/{task}/{{dataset}}"

    def table(self, name: str) -> list[str]:
        return [f"{self.output}/tables/{name}.{suffix}" for suffix in ("csv", "md", "tex")]

    def log(self, path: str) -> str:
        name = path.removeprefix(f"{self.output}/").removeprefix("artifacts/")
        return f"{self.output}/logs/{re.sub(r'[.][a-z5]+$', '', name)}.log"
