"""Part a model's answer from the reasoning before it."""


def without_reasoning(reply: str) -> str:
    """Some servers drop the opening tag, and a reply that was cut short has no closing one."""
    answer = reply.rpartition("</think>")[2].strip()
    return "" if answer.startswith("<think>") else answer
