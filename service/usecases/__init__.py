"""What can be asked of the service, one module for each noun.

A use case takes an actor and plain values, and knows nothing of HTTP or the terminal. It decides who is
admitted, charges their quotas, and recognises repeats. `catalogue` wires them all to a node.
"""
