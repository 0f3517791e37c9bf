from skill_studio.cli.main import main

raise SystemExit(main())
