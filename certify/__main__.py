from certify.cli.main import main

raise SystemExit(main())
