"""The clients of the classifier and of the models that write reflections."""
