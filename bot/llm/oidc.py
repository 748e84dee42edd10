"""The identity token of a GitHub Actions job, which a provider exchanges for access."""

import httpx2

from bot.llm.failure import AttemptError, Kind
from bot.llm.providers import variable


def identity_token(audience: str) -> str:
    """A fresh one each time: they expire within minutes, and a review can take longer."""
    try:
        response = httpx2.get(
            httpx2.URL(variable("ACTIONS_ID_TOKEN_REQUEST_URL")).copy_merge_params({"audience": audience}),
            headers={"Authorization": f"Bearer {variable('ACTIONS_ID_TOKEN_REQUEST_TOKEN')}"},
            timeout=30,
        )
        if response.is_success:
            return str(response.json()["value"])
        kind: Kind = "final" if response.status_code in (401, 403, 404) else "broken"
        detail = f"status {response.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, KeyError) as error:
        kind, detail = "broken", type(error).__name__
    raise AttemptError(kind, "could not be signed in to, as GitHub gave no identity token", detail)
