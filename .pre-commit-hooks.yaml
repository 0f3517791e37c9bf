- id: skill-studio-lint
  name: skill-studio lint
  description: Find what keeps an agent skill from loading, or from running as written.
  entry: skill-studio lint
  language: python
  files: (?i)(^|/)(skill\.md|\.claude-plugin/(plugin|marketplace)\.json)$
  require_serial: true
