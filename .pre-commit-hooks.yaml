- id: check-config
  name: check sol-pi.json
  description: Reject a sol-pi.json that SoL-Pi would reject.
  language: python
  entry: python -P -m solpi_doctor.cli.pre_commit
  files: (^|/)sol-pi\.json$
