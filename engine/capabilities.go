package engine

import (
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/subset"
)

// allowedBuiltins are the functions that a policy may call. It is an allow-list,
// so that a new OPA cannot bring in the network, the clock or randomness.
const allowedBuiltins = `
	assign eq equal neq gt gte lt lte plus minus mul div rem and or abs ceil floor round
	internal.member_2 internal.member_3 internal.print internal.template_string internal.test_case print trace
	count sum product max min sort intersection union walk graph.reachable graph.reachable_paths
	array.concat array.flatten array.reverse array.slice numbers.range numbers.range_step
	bits.and bits.lsh bits.negate bits.or bits.rsh bits.xor
	object.filter object.get object.keys object.remove object.subset object.union object.union_n
	is_array is_boolean is_null is_number is_object is_set is_string type_name to_number
	concat contains endswith format_int indexof indexof_n lower replace split sprintf startswith substring upper
	trim trim_left trim_prefix trim_right trim_space trim_suffix
	strings.any_prefix_match strings.any_suffix_match strings.count strings.replace_n strings.reverse strings.split_n
	regex.find_all_string_submatch_n regex.find_n regex.globs_match regex.is_valid regex.match regex.replace
	regex.split regex.template_match glob.match glob.quote_meta
	semver.compare semver.is_valid units.parse units.parse_bytes
	time.add_date time.clock time.date time.diff time.format time.parse_duration_ns time.parse_ns
	time.parse_rfc3339_ns time.weekday
	json.filter json.is_valid json.marshal json.marshal_with_options json.patch json.remove json.unmarshal
	yaml.is_valid yaml.marshal yaml.unmarshal
	base64.decode base64.encode base64.is_valid base64url.decode base64url.encode base64url.encode_no_pad
	hex.decode hex.encode uri.is_valid uri.parse urlquery.decode urlquery.decode_object urlquery.encode urlquery.encode_object
	crypto.md5 crypto.sha1 crypto.sha256 uuid.parse
	net.cidr_contains net.cidr_contains_matches net.cidr_intersects net.cidr_is_valid net.cidr_merge
	rego.metadata.chain rego.metadata.rule`

var capabilities = sync.OnceValue(func() *ast.Capabilities {
	allowed := strings.Fields(allowedBuiltins)
	all := ast.CapabilitiesForThisVersion()
	all.Builtins = subset.Without(all.Builtins, func(builtin *ast.Builtin) bool {
		return !slices.Contains(allowed, builtin.Name)
	})
	all.AllowNet = []string{} // not even a schema in METADATA may be fetched
	return all
})
