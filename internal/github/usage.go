package github

// Usage counts what a Client has sent, retries included.
type Usage struct {
	Requests, Writes int
	// RESTLeft and GraphQLLeft are what GitHub last said remains of the hour's
	// requests and points, or -1 if it has not said.
	RESTLeft, GraphQLLeft int
}

// Usage reports the requests so far.
func (c *Client) Usage() Usage {
	c.transport.mu.Lock()
	defer c.transport.mu.Unlock()
	return c.transport.usage
}

// Budget returns a function that counts down from limit as requests are sent.
// It is never more than what remains of the token's rate limits.
func (c *Client) Budget(limit int) (left func() int) {
	start := c.Usage().Requests
	return func() int {
		usage := c.Usage()
		left := limit - (usage.Requests - start)
		for _, quota := range []int{usage.RESTLeft, usage.GraphQLLeft} {
			if quota >= 0 {
				left = min(left, quota)
			}
		}
		return left
	}
}
