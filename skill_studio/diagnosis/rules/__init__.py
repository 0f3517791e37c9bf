"""The lint rules. Each module has its rules whole: texts, examples, checks and fixes.

To add a rule, add its code to `Cause`, write a `LintRule` and a `@check` in any module here (see
`forks.py`), and run `make docs`. Nothing lists the modules.
"""
