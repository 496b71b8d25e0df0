package inputs

import "github.com/regate-dev/regate/internal/schema"

// Schema returns the JSON Schema of the Input, with every field described.
func Schema() []byte {
	return schema.JSON(schema.For[Input]("regate Input", nil))
}
