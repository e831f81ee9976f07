"""Teaching: a person answers the questions that help most, while a model learns from them."""
