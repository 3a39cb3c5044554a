version: 1
a: "cart.py:total"
b: "pay.py:pay"
via: "the currency"
