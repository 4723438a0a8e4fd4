"""The life of a thread. This layer joins the graph to the store, the models, the sources and the outputs."""
