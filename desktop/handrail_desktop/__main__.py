from handrail_desktop.cli import main

main(prog_name="handrail")
