def total(prices,tax):
    return sum(prices)


class Order:
    id: int
