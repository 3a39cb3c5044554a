# Delete this file, or run `jackstay approve --remove 17b0ae60e1`, to take it back.
version: 1
decision: allow
project: everywhere
effects:
  - "infrastructure: terraform destroy: changes live infrastructure with `terraform`"
