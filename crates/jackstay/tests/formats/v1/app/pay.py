from cart import total


def pay():
    return total([1])
