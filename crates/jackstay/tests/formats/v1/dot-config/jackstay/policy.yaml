# Rules that Jackstay adds to its built-in ones. Remove the `# ` before a line to use it.
# `jackstay policy lint` checks this file, and `jackstay policy show` lists what is in force.
# In a repository's file, allows count only after `jackstay policy trust`.

# zeroAccessPaths:       # never read, listed or changed
#   - "customer-data/**"
# readOnlyPaths:         # read, but never changed
#   - pattern: "migrations/**"
#     reason: "Add a new migration instead."
# allowPaths:            # may be changed, though outside the project or not in git
#   - "../shared-notes/**"

# denyCommands:          # refused
#   - "sudo *"
# dangerousCommands:     # refused with advice, then put to you
#   - "make deploy *"
# allowCommands:         # an exact command that need not ask
#   - "npx prisma migrate reset"

# profile: strict        # or container
