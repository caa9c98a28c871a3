"""Claude at Bedrock and Vertex, and Bedrock's Converse, against strict mocks."""
