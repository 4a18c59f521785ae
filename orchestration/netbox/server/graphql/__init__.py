"""Reads through NetBox's GraphQL API where that gives exactly what REST would (docs/graphql.md)."""
