$schema: https://json-schema.org/draft/2020-12/schema
description: A semetric experiment. Paths are relative to the working directory.
type: object
additionalProperties: false
required: [datasets]
properties:
  output:
    description: Folder for tables, figures, models, artifacts and logs.
    type: string
    pattern: '^[^{}]+$'
    default: results
  shard_size:
    description: Most images in one descriptor job.
    type: integer
    minimum: 1
    default: 1000
  descriptors:
    description: Settings of built-in descriptors, and further pretrained ones, by name.
    type: object
    default: {}
    propertyNames: &name
      type: string
      pattern: '^[A-Za-z0-9][A-Za-z0-9_.-]*$'
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        model:
          description: A Hugging Face or timm model's name on the hub, or a local folder.
          type: string
        size:
          description: Side of the network's input, in pixels.
          type: integer
          minimum: 16
          maximum: 1024
        dtype:
          description: The number type that a network computes in.
          enum: [auto, float32, bfloat16, float16, int8]
        blocks:
          description: The blocks of a DINOv2 that dinov2-inner takes, counted from 1.
          type: array
          minItems: 1
          uniqueItems: true
          items: {type: integer, minimum: 1}
        loss:
          description: What a DINOv2 minimises as it adapts to the labels.
          type: string
        measure:
          description: The similarity measure of the losses snca and graded-nca, or shuffled-MEASURE.
          type: string
        epochs:
          description: Passes over the training images while adapting.
          type: integer
          minimum: 1
          maximum: 1000
        words:
          description: Size of the codebook.
          type: integer
          minimum: 2
          maximum: 20000
        step:
          description: Pixels between patches.
          type: integer
          minimum: 1
        cells:
          description: Cell widths in pixels, one per scale. A patch is 4 cells wide.
          type: array
          minItems: 1
          items: {type: integer, minimum: 2, maximum: 64}
  datasets:
    description: Datasets by name. Each has one of images, manifest and lear.
    type: object
    minProperties: 1
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        images:
          description: A folder with a folder per class.
          type: string
        manifest:
          description: A table with path and label or labels, and optionally split and group. Or another program's export.
          type: string
        lear:
          description: A folder in LEAR's layout.
          type: string
        archive:
          description: A tar or zip file that holds the images, manifest or lear path.
          type: object
          additionalProperties: false
          required: [source, checksum]
          properties:
            source:
              description: An http(s) address or a local file.
              type: string
            checksum:
              description: md5:… or sha256:…
              type: string
              pattern: '^(md5:[0-9a-fA-F]{32}|sha256:[0-9a-fA-F]{64})$'
            inner:
              description: An archive inside the archive, to unpack in its place.
              type: string
        classes:
          description: Use only these labels.
          type: array
          minItems: 2
          uniqueItems: true
          items: {type: string}
        columns:
          description: The manifest's own column for a role, such as the label.
          type: object
          additionalProperties: {type: string}
        ranks:
          description: The manifest's columns that give the taxonomy, from broad to narrow.
          type: array
          minItems: 1
          items: {type: string}
        concepts:
          description: CSV with label and concept, for labels whose name does not settle it.
          type: string
        within:
          description: Resolve plain names under this WordNet concept.
          type: string
        ic:
          description: An nltk information content file for res.
          type: string
        taxonomy:
          description: CSV with child and parent, or rank columns, in place of WordNet. Or flat.
          type: string
        descriptions:
          description: CSV with label and description, for an image-text model to read.
          type: string
        embeddings:
          description: Imported features, as name and file (.npy, .h5 or .csv).
          type: object
          propertyNames: *name
          additionalProperties: {type: string}
        test_fraction:
          description: Share of each class to test on, where no split is given. With 0, scores are left-out estimates.
          type: number
          minimum: 0
          exclusiveMaximum: 1
          default: 0.5
        skip_unreadable:
          description: Leave out unreadable images instead of stopping.
          type: boolean
          default: false
        published:
          description: Show this benchmark's published figures beside the results.
          enum: [caltech40, imagenet20, corel5k, espgame, iaprtc12]
        note:
          description: A sentence for the tables and the report.
          type: string
  classification:
    description: One label per image.
    type: object
    additionalProperties: false
    properties:
      datasets: &datasets
        description: Names from datasets. Default, all of them.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
      features:
        description: Descriptors or imported embeddings, each tried alone. a+b fuses two.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
        default: [color, gist]
      methods:
        description: Classification methods.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
        default: [knn, nca, snca, probe, auto]
      measures:
        description: Similarity measures, for the methods that take one.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
        default: [lcs]
      k:
        description: Neighbours that vote.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: integer, minimum: 1}
        default: [20]
      seeds:
        description: Each seed draws a split and a validation part.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: integer, minimum: 0}
        default: [0, 1, 2]
      pca:
        description: Principal components for knn, nca, lmnn, snca and graded-nca.
        type: integer
        minimum: 1
        default: 80
      decision:
        description: How neighbours decide, for the methods that take k.
        enum: [majority, weighted, least-cost, balanced]
        default: majority
      balance:
        description: How far answers favour rare classes. auto concerns the method auto alone.
        enum: [auto, equal, none]
        default: auto
      unknowns:
        description: Methods to fit again without a fifth of the classes. Default, auto if it runs.
        type: array
        uniqueItems: true
        items: {type: string}
      backoff:
        description: Accuracy in percent that backing off aims for.
        type: number
        exclusiveMinimum: 1
        maximum: 100
        default: 90
      controls:
        description: Measures to rerun with a shuffled taxonomy, where the grid has them.
        type: array
        uniqueItems: true
        items: {type: string}
        default: [lcs]
      focus:
        description: Labels whose predictions get a table and a chart. Default, the hardest.
        type: array
        items: {type: string}
        default: []
      training:
        description: Settings of the NCA and LMNN learners.
        type: object
        additionalProperties: false
        default: {}
        properties:
          alpha:
            description: Pull towards the starting metric.
            type: number
            minimum: 0
            default: 3.0
          max_iter:
            description: Most L-BFGS steps.
            type: integer
            minimum: 1
            default: 50
          solver:
            description: auto samples above 10,000 training images.
            enum: [auto, exact, sampled]
            default: auto
  annotation:
    description: Five keywords per image.
    type: object
    additionalProperties: false
    properties:
      datasets: *datasets
      features:
        description: Descriptors or imported embeddings, fused into one distance.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
        default: [rgb, lab, hsv, gist, sift, hue]
      methods:
        description: Annotation methods.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
        default: [2pknn, auto]
      seeds:
        description: Each seed draws a split, a validation part and the training pairs.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: integer, minimum: 0}
        default: [0]
      root:
        description: Take the square root of features that are never negative.
        type: boolean
        default: true
      k1:
        description: Nearest images per label that training pairs come from.
        type: integer
        minimum: 1
        maximum: 32
        default: 4
      ratio:
        description: Dissimilar pairs per similar pair.
        type: integer
        minimum: 1
        maximum: 100
        default: 4
      subsample:
        description: Share of the training images that metrics are learned from.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 1.0
      label_shards:
        description: Jobs that the labels' metrics are spread over.
        type: integer
        minimum: 1
        maximum: 1000
        default: 4
      lsdm:
        description: Departures from the paper.
        type: object
        additionalProperties: false
        default: {}
        properties:
          start:
            description: The global metric that each label starts from and is shrunk towards.
            enum: [learned, base]
            default: learned
          pairs:
            description: The pairs that tagging meets, or those of the paper.
            enum: [label, paper]
            default: label
          shrink_u:
            description: Penalty on moving the feature weights.
            type: number
            minimum: 0
            default: 100.0
          shrink_v:
            description: Penalty on moving the dimension weights.
            type: number
            minimum: 0
            default: 0.05
          equal_scale:
            description: Give every label's metric the global one's mean distance.
            type: boolean
            default: true
