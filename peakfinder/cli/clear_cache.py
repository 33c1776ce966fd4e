"""`peakfinder clear-cache`."""

import click


@click.command("clear-cache")
def clear_cache() -> None:
    """Delete every cached transcript and analysis."""
    from peakfinder.io import cache

    click.echo(f"Cleared {cache.clear_cache()}", err=True)
