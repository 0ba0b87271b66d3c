// Package e2e tests the built binary as people and MCP clients use it.
package e2e
