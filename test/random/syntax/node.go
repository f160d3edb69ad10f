// Package syntax holds the random kernels as trees, in the part of OpenCL C that they use. There is no
// preprocessor, an array has one dimension, and a struct is declared by a typedef.
package syntax

// Kind says what a node is, and so what its fields hold.
type Kind int

const (
	Unit        Kind = iota // Kids: directives, typedefs, declarations and functions
	Directive               // Text: the whole line
	Typedef                 // Text: the struct's name; Kids: a declaration for each line of fields
	Function                // Type, Text: name; Kids: a declaration for each parameter, then the body
	Prototype               // Type Text(Kids);
	Declaration             // Type: the specifiers; Kids: declarators
	Declarator              // Type: stars and their qualifiers; Text: name; Kids: length or nil, initial value or nil

	Block     // Kids: statements
	Evaluate  // Kids: an expression
	If        // Kids: condition, block, block or nil
	For       // Kids: statement or nil, condition or nil, step or nil, block
	While     // Kids: condition, block
	Do        // Kids: condition, block
	Switch    // Kids: value, block
	Case      // Text: a number, or nothing for the default
	Label     // Text
	Goto      // Text
	Break     //
	Continue  //
	Return    // Kids: value or nil
	Number    // Text
	Name      // Text
	Prefix    // Text: operator; Kids: operand
	Postfix   // Text: operator; Kids: operand
	Binary    // Text: operator, which may be an assignment or a comma; Kids: left, right
	Choice    // Kids: condition, and the two values
	Cast      // Type; Kids: operand
	Vector    // Type; Kids: components
	List      // Kids: the values between an initialiser's braces
	Call      // Text: function; Kids: arguments
	Subscript // Kids: array, index
	Member    // Text: field or components; Kids: operand
)

// Node is a piece of a program.
type Node struct {
	Kind       Kind
	Type, Text string
	Kids       []*Node
}

// IsExpression reports whether the node has a value.
func (n *Node) IsExpression() bool { return n.Kind >= Number }

// Walk visits a node and then all below it.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
}

// How tightly operators bind, where the table of binary ones does not say.
const (
	commaLevel = iota + 1
	assignmentLevel
	choiceLevel
	prefixLevel  = 14
	postfixLevel = 15
)

var binaryLevels = map[string]int{
	",": commaLevel,
	"=": 2, "+=": 2, "-=": 2, "*=": 2, "/=": 2, "%=": 2, "&=": 2, "|=": 2, "^=": 2, "<<=": 2, ">>=": 2,
	"||": 4, "&&": 5, "|": 6, "^": 7, "&": 8, "==": 9, "!=": 9, "<": 10, ">": 10, "<=": 10, ">=": 10,
	"<<": 11, ">>": 11, "+": 12, "-": 12, "*": 13, "/": 13, "%": 13,
}

// IsAssignment reports whether a binary operator stores to its left operand.
func IsAssignment(operator string) bool { return binaryLevels[operator] == assignmentLevel }
