def pay(n: int) -> int:
    return n
