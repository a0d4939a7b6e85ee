site_name: eigenlens
site_description: Exact principal component analysis, from the file you have to components you can explain
strict: true
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: mkdocs
  color_mode: auto
  nav_style: dark
  navigation_depth: 3
  highlightjs: false # it would be fetched from another site

hooks: [docs/site_pages.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            force_inspection: true # the signatures of fit and its kin are made as the program runs
            heading_level: 3
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            separate_signature: true
            line_length: 90
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }

markdown_extensions:
  - toc: { permalink: true }

nav:
  - Start:
      - index.md
      - Install and overview: overview.md
      - 简体中文: overview.zh.md
      - app.md
      - how-pca-works.md
      - gallery.md
      - glossary.md
  - Guides:
      - guide-table.md
      - guide-rates.md
      - guide-monitoring.md
      - guide-counts.md
      - guide-spectra.md
      - guide-images.md
      - guide-fields.md
      - guide-notebooks.md
  - Look-up:
      - reading-files.md
      - doubts.md
      - preparing.md
      - report.md
      - command-line.md
      - python.md
      - docstrings.md
      - large-data.md
      - limits.md
  - Methods:
      - statistics.md
      - conventions.md
      - accuracy.md
      - calibration.md
      - benchmarks.md
  - Project:
      - CHANGELOG.md
      - model-file.md
      - architecture.md
      - CONTRIBUTING.md
