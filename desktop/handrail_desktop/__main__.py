import sys

if sys.executable.endswith("pythonw.exe"):
    from handrail_desktop.starting import detach

    detach(*sys.argv[1:])
else:
    from handrail_desktop.entry import main

    main()
