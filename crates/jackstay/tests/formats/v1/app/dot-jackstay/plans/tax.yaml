version: 1

# What will change. `interface: true` lets its signature, name or place change too.
definitions:
  - name: "cart.total"
    interface: true

# What will use what.
edges:
#  - from: Cart.total
#    to: shop.tax.rate
