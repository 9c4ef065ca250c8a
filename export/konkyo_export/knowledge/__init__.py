"""`konkyo-export knowledge`: from a graph's tables to the labels and vectors that a model is trained with."""
