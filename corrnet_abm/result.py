"""What every result has in common."""

import corrnet_abm


class Result:
    """A result shows as its report in a notebook."""

    def _repr_html_(self) -> str:
        # Results know nothing of reports, so they ask the package, as a user would.
        return corrnet_abm.notebook_html(self)
