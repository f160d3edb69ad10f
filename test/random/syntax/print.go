package syntax

import "strings"

// String returns the node as OpenCL C.
func (n *Node) String() string {
	switch {
	case n == nil:
		return ""
	case n.IsExpression():
		return n.within(commaLevel)
	}
	kid := func(i int) string { return n.Kids[i].String() }
	switch n.Kind {
	case Unit:
		return join(n.Kids, (*Node).String, "\n") + "\n"
	case Directive:
		return n.Text
	case Typedef:
		return "typedef struct { " + join(n.Kids, (*Node).String, " ") + " } " + n.Text + ";"
	case Function:
		last := len(n.Kids) - 1
		return n.signature(n.Kids[:last]) + " " + kid(last)
	case Prototype:
		return n.signature(n.Kids) + ";"
	case Declaration:
		return n.Type + " " + join(n.Kids, (*Node).String, ", ") + ";"
	case Declarator:
		return n.declarator()
	case Block:
		if len(n.Kids) == 0 {
			return "{}"
		}
		return "{" + strings.ReplaceAll("\n"+join(n.Kids, (*Node).String, "\n"), "\n", "\n    ") + "\n}"
	case Evaluate:
		return kid(0) + ";"
	case If:
		if n.Kids[2] == nil {
			return "if (" + kid(0) + ") " + kid(1)
		}
		return "if (" + kid(0) + ") " + kid(1) + " else " + kid(2)
	case For:
		return "for (" + strings.TrimSuffix(kid(0), ";") + "; " + kid(1) + "; " + kid(2) + ") " + kid(3)
	case While:
		return "while (" + kid(0) + ") " + kid(1)
	case Do:
		return "do " + kid(1) + " while (" + kid(0) + ");"
	case Switch:
		return "switch (" + kid(0) + ") " + kid(1)
	case Case:
		if n.Text == "" {
			return "default:;"
		}
		return "case " + n.Text + ":;"
	case Label:
		return n.Text + ":;"
	case Goto:
		return "goto " + n.Text + ";"
	case Break:
		return "break;"
	case Continue:
		return "continue;"
	default:
		return strings.TrimSpace("return "+kid(0)) + ";"
	}
}

func join(nodes []*Node, text func(*Node) string, separator string) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = text(n)
	}
	return strings.Join(texts, separator)
}

func (n *Node) declarator() string {
	text := strings.ReplaceAll(strings.TrimSpace(n.Type+" "+n.Text), "* ", "*")
	if n.Kids[0] != nil {
		text += "[" + n.Kids[0].Text + "]"
	}
	if n.Kids[1] != nil {
		text += " = " + n.Kids[1].within(assignmentLevel)
	}
	return text
}

// within returns an expression, in parentheses unless it binds at least as tightly as level.
func (n *Node) within(level int) string {
	text, own := n.expression()
	if own < level {
		return "(" + text + ")"
	}
	return text
}

func (n *Node) expression() (text string, level int) {
	kid := func(i, level int) string { return n.Kids[i].within(level) }
	operands := func() string { return join(n.Kids, func(n *Node) string { return n.within(assignmentLevel) }, ", ") }
	switch n.Kind {
	case Prefix:
		if n.Kids[0].Kind == Prefix { // two minus signs must not become a decrement
			return n.Text + kid(0, postfixLevel), prefixLevel
		}
		return n.Text + kid(0, prefixLevel), prefixLevel
	case Postfix:
		return kid(0, postfixLevel) + n.Text, postfixLevel
	case Binary:
		level = binaryLevels[n.Text]
		if level == commaLevel {
			return kid(0, level) + ", " + kid(1, level+1), level
		}
		return kid(0, level) + " " + n.Text + " " + kid(1, level+1), level
	case Choice:
		return kid(0, choiceLevel+1) + " ? " + kid(1, choiceLevel+1) + " : " + kid(2, choiceLevel), choiceLevel
	case Cast:
		return "(" + n.Type + ")" + kid(0, prefixLevel), prefixLevel
	case Vector:
		return "(" + n.Type + ")(" + operands() + ")", prefixLevel
	case List:
		return "{" + operands() + "}", postfixLevel
	case Call:
		return n.Text + "(" + operands() + ")", postfixLevel
	case Subscript:
		return kid(0, postfixLevel) + "[" + kid(1, commaLevel) + "]", postfixLevel
	case Member:
		if n.Kids[0].Kind == Prefix && n.Kids[0].Text == "*" {
			return n.Kids[0].Kids[0].within(postfixLevel) + "->" + n.Text, postfixLevel
		}
		return kid(0, postfixLevel) + "." + n.Text, postfixLevel
	default:
		return n.Text, postfixLevel
	}
}

func (n *Node) signature(parameters []*Node) string {
	parameter := func(p *Node) string { return strings.TrimSuffix(p.String(), ";") }
	return n.Type + " " + n.Text + "(" + join(parameters, parameter, ", ") + ")"
}
