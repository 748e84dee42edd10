"""Scripts a deep verification."""

WORKING = "Both numbers are at most 1, so x + y <= 1 + 1 = 2, by adding the two inequalities term by term."


def verifying(script, **report):
    """Makes the verifier give this report, and the challenger accept it."""
    claims = [{"claim": "The sum is at most two.", "working": WORKING}]
    answers = [{"concern": 1, "answer": WORKING, "outcome": "verified"}]
    full = {"claims": claims, "answers": answers, "summary": "It holds.", "confidence": 0.9} | report
    script.overrides[None] = lambda call: {"convinced": True} if "convinced" in str(call.schema) else full
