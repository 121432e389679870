import click

from ..collector import collect_seldom
from .calls import call
from .turn import turn

if __name__ == "__main__":
    collect_seldom()
    click.Group(commands=[turn, call])()
