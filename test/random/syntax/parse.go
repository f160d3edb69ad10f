package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	tokenPattern = regexp.MustCompile(`#.*|//.*|__attribute__\(\(\w+\([\d, ]*\)\)\)|\d[\w.]*|\w+|<<=|>>=|\+\+|--|->|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|\S`)
	vectorName   = regexp.MustCompile(`^(u?(char|short|int|long)|float|double)(2|3|4|8|16)$`)
	typeWords    = strings.Fields(`void char uchar short ushort int uint long ulong float double size_t atomic_int atomic_uint atomic_ulong atomic_float
		image2d_t sampler_t kernel global local constant private const volatile restrict read_only write_only`)
)

type parser struct {
	tokens   []string
	at       int
	typedefs []string
}

type parseError string

// Parse reads a program.
func Parse(source string) (unit *Node, err error) {
	p := &parser{tokens: tokenPattern.FindAllString(source, -1)}
	p.tokens = slices.DeleteFunc(p.tokens, func(token string) bool { return strings.HasPrefix(token, "//") })
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case parseError:
			err = fmt.Errorf("%s after %q", problem, strings.Join(p.tokens[max(p.at-12, 0):p.at], " "))
		default:
			panic(problem)
		}
	}()
	unit = &Node{Kind: Unit}
	for p.peek(0) != "" {
		unit.Kids = append(unit.Kids, p.topLevel())
	}
	return unit, nil
}

func (p *parser) peek(ahead int) string {
	if p.at+ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[p.at+ahead]
}

func (p *parser) next() string {
	if p.peek(0) == "" {
		panic(parseError("the source ends"))
	}
	p.at++
	return p.tokens[p.at-1]
}

func (p *parser) accept(token string) bool {
	found := p.peek(0) == token
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		panic(parseError("expected " + token))
	}
}

// list reads items with commas between them, and the token that closes the list.
func (p *parser) list(item func() *Node, closing string) (items []*Node) {
	for !p.accept(closing) {
		if len(items) > 0 {
			p.expect(",")
		}
		items = append(items, item())
	}
	return items
}

func (p *parser) isType(token string) bool {
	return slices.Contains(typeWords, token) || slices.Contains(p.typedefs, token) || vectorName.MatchString(token) || strings.HasPrefix(token, "__attribute__")
}

// typeName reads the words of a type, and also its stars if asked to.
func (p *parser) typeName(stars bool) string {
	var words []string
	for p.isType(p.peek(0)) || stars && p.peek(0) == "*" {
		words = append(words, p.next())
	}
	return strings.Join(words, " ")
}

func (p *parser) topLevel() *Node {
	if strings.HasPrefix(p.peek(0), "#") {
		return &Node{Kind: Directive, Text: p.next()}
	}
	if p.accept("typedef") {
		p.expect("struct")
		p.expect("{")
		n := &Node{Kind: Typedef}
		for !p.accept("}") {
			n.Kids = append(n.Kids, p.declaration())
		}
		n.Text = p.next()
		p.typedefs = append(p.typedefs, n.Text)
		p.expect(";")
		return n
	}
	start := p.at
	n := &Node{Kind: Function, Type: p.typeName(true), Text: p.next()}
	if !p.accept("(") {
		p.at = start
		return p.declaration()
	}
	n.Kids = p.list(func() *Node { return &Node{Kind: Declaration, Type: p.typeName(false), Kids: []*Node{p.declarator()}} }, ")")
	if p.accept(";") {
		n.Kind = Prototype
		return n
	}
	n.Kids = append(n.Kids, p.body())
	return n
}

func (p *parser) declaration() *Node {
	if !p.isType(p.peek(0)) {
		panic(parseError("expected a type"))
	}
	return &Node{Kind: Declaration, Type: p.typeName(false), Kids: p.list(p.declarator, ";")}
}

func (p *parser) declarator() *Node {
	n := &Node{Kind: Declarator, Type: p.typeName(true), Text: p.next(), Kids: make([]*Node, 2)}
	if p.accept("[") {
		n.Kids[0] = &Node{Kind: Number, Text: p.next()}
		p.expect("]")
	}
	if p.accept("=") {
		n.Kids[1] = p.initialiser()
	}
	return n
}

func (p *parser) initialiser() *Node {
	if p.accept("{") {
		return &Node{Kind: List, Kids: p.list(p.initialiser, "}")}
	}
	return p.operand()
}

// body reads a statement, and makes a block of it.
func (p *parser) body() *Node {
	n := p.statement()
	if n.Kind != Block {
		return &Node{Kind: Block, Kids: []*Node{n}}
	}
	return n
}

func (p *parser) parenthesised() *Node {
	p.expect("(")
	return p.upTo(")")
}

// upTo reads an expression, if there is one, and the token that ends it.
func (p *parser) upTo(closing string) (n *Node) {
	if p.peek(0) != closing {
		n = p.expression(commaLevel)
	}
	p.expect(closing)
	return n
}

// statement reads a label as a statement of its own.
func (p *parser) statement() *Node {
	if p.isType(p.peek(0)) {
		return p.declaration()
	}
	switch token := p.next(); token {
	case ";":
		return &Node{Kind: Block}
	case "{":
		n := &Node{Kind: Block}
		for !p.accept("}") {
			if !p.accept(";") {
				n.Kids = append(n.Kids, p.statement())
			}
		}
		return n
	case "if":
		n := &Node{Kind: If, Kids: []*Node{p.parenthesised(), p.body(), nil}}
		if p.accept("else") {
			n.Kids[2] = p.body()
		}
		return n
	case "for":
		p.expect("(")
		var first *Node
		if !p.accept(";") {
			first = p.statement()
		}
		return &Node{Kind: For, Kids: []*Node{first, p.upTo(";"), p.upTo(")"), p.body()}}
	case "while":
		return &Node{Kind: While, Kids: []*Node{p.parenthesised(), p.body()}}
	case "do":
		body := p.body()
		p.expect("while")
		return p.ended(&Node{Kind: Do, Kids: []*Node{p.parenthesised(), body}}, ";")
	case "switch":
		return &Node{Kind: Switch, Kids: []*Node{p.parenthesised(), p.body()}}
	case "case":
		return p.ended(&Node{Kind: Case, Text: p.next()}, ":")
	case "default":
		return p.ended(&Node{Kind: Case}, ":")
	case "goto":
		return p.ended(&Node{Kind: Goto, Text: p.next()}, ";")
	case "break":
		return p.ended(&Node{Kind: Break}, ";")
	case "continue":
		return p.ended(&Node{Kind: Continue}, ";")
	case "return":
		return &Node{Kind: Return, Kids: []*Node{p.upTo(";")}}
	default:
		if token[0] == '#' {
			return &Node{Kind: Directive, Text: token}
		}
		if p.accept(":") {
			return &Node{Kind: Label, Text: token}
		}
	}
	p.at--
	return &Node{Kind: Evaluate, Kids: []*Node{p.upTo(";")}}
}

func (p *parser) ended(n *Node, closing string) *Node {
	p.expect(closing)
	return n
}

// operand reads an expression that stops at a comma.
func (p *parser) operand() *Node { return p.expression(assignmentLevel) }

// expression reads operators that bind at least as tightly as level.
func (p *parser) expression(level int) *Node {
	n := p.prefixed()
	for {
		switch own := binaryLevels[p.peek(0)]; {
		case level <= choiceLevel && p.accept("?"):
			n = &Node{Kind: Choice, Kids: []*Node{n, p.upTo(":"), p.expression(choiceLevel)}}
		case own < level:
			return n
		case own == assignmentLevel:
			n = &Node{Kind: Binary, Text: p.next(), Kids: []*Node{n, p.expression(own)}}
		default:
			n = &Node{Kind: Binary, Text: p.next(), Kids: []*Node{n, p.expression(own + 1)}}
		}
	}
}

func (p *parser) prefixed() *Node {
	switch p.peek(0) {
	case "-", "~", "!", "*", "&", "++", "--":
		return &Node{Kind: Prefix, Text: p.next(), Kids: []*Node{p.prefixed()}}
	}
	if p.peek(0) != "(" || !p.isType(p.peek(1)) {
		return p.postfixed(p.primary())
	}
	p.next()
	name := p.typeName(true)
	p.expect(")")
	if vectorName.MatchString(name) && p.accept("(") {
		return &Node{Kind: Vector, Type: name, Kids: p.list(p.operand, ")")}
	}
	return &Node{Kind: Cast, Type: name, Kids: []*Node{p.prefixed()}}
}

func (p *parser) primary() *Node {
	switch token := p.next(); {
	case token == "(":
		return p.ended(p.expression(commaLevel), ")")
	case token[0] >= '0' && token[0] <= '9':
		return &Node{Kind: Number, Text: token}
	case token[0] < 'A' || token[0] > 'z':
		panic(parseError("expected a value"))
	case p.accept("("):
		return &Node{Kind: Call, Text: token, Kids: p.list(p.operand, ")")}
	default:
		return &Node{Kind: Name, Text: token}
	}
}

func (p *parser) postfixed(n *Node) *Node {
	for {
		switch {
		case p.accept("["):
			n = &Node{Kind: Subscript, Kids: []*Node{n, p.upTo("]")}}
		case p.accept("."):
			n = &Node{Kind: Member, Text: p.next(), Kids: []*Node{n}}
		case p.accept("->"):
			n = &Node{Kind: Member, Text: p.next(), Kids: []*Node{{Kind: Prefix, Text: "*", Kids: []*Node{n}}}}
		case p.peek(0) == "++" || p.peek(0) == "--":
			n = &Node{Kind: Postfix, Text: p.next(), Kids: []*Node{n}}
		default:
			return n
		}
	}
}
