"""Where the profiles and schemas are."""

from pathlib import Path


def package_data(package_file: str, name: str) -> Path:
    """A wheel has the folder inside the package; a checkout has it beside."""
    package = Path(package_file).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


FIXTURES = package_data(__file__, "fixtures")
