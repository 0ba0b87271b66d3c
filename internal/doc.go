// Package internal holds the tests that keep the packages below it in order.
package internal
