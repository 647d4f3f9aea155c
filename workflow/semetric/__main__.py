from semetric.cli import main

main(prog_name="semetric")
