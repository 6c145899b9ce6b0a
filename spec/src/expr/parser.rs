//! Builds an expression from tokens. Precedence is Python's, so `a & b != 0` tests the masked bits.

use std::ops::Range;

use super::lexer::tokens;
use super::{Binary, Expr, Form, Mistake, Token, Unary};

const MAX_DEPTH: usize = 48;
const KEYWORDS: [&str; 7] = ["and", "or", "not", "in", "if", "else", "for"];
const NOT: u8 = 3;
const COMPARE: u8 = 4;
const PREFIX: u8 = 10;

fn operator(token: Token<'_>) -> Option<(Binary, u8)> {
    let (Token::Word(text) | Token::Symbol(text)) = token else { return None };
    Some(match text {
        "or" => (Binary::Or, 1),
        "and" => (Binary::And, 2),
        "==" => (Binary::Eq, COMPARE),
        "!=" => (Binary::Ne, COMPARE),
        "<" => (Binary::Lt, COMPARE),
        "<=" => (Binary::Le, COMPARE),
        ">" => (Binary::Gt, COMPARE),
        ">=" => (Binary::Ge, COMPARE),
        "in" => (Binary::In, COMPARE),
        "|" => (Binary::BitOr, 5),
        "&" => (Binary::BitAnd, 6),
        "<<" => (Binary::Shl, 7),
        ">>" => (Binary::Shr, 7),
        "+" => (Binary::Add, 8),
        "-" => (Binary::Sub, 8),
        "*" => (Binary::Mul, 9),
        "/" => (Binary::Div, 9),
        "%" => (Binary::Rem, 9),
        _ => return None,
    })
}

/// A cursor over tokens, for grammars that have expressions inside them.
pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str) -> Result<Self, Mistake> {
        Ok(Self { text, tokens: tokens(text)?, next: 0, depth: 0 })
    }

    /// The token `ahead` places after the next one.
    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.next + ahead).map_or(Token::End, |(token, _)| *token)
    }

    /// The byte offset of the next token.
    pub fn offset(&self) -> usize {
        self.tokens[self.next].1.start
    }

    /// Takes the next token if it is this word or symbol.
    pub fn eat(&mut self, wanted: &str) -> bool {
        let found = matches!(self.peek(0), Token::Word(text) | Token::Symbol(text) if text == wanted);
        self.next += usize::from(found);
        found
    }

    /// Takes this word or symbol, or fails.
    pub fn expect(&mut self, wanted: &str) -> Result<(), Mistake> {
        if self.eat(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    /// Takes a name, or fails.
    pub fn name(&mut self) -> Result<&'a str, Mistake> {
        match self.peek(0) {
            Token::Word(name) if !KEYWORDS.contains(&name) => {
                self.next += 1;
                Ok(name)
            }
            _ => Err(self.expected("a name")),
        }
    }

    /// Fails if any text is left.
    pub fn finish(&self) -> Result<(), Mistake> {
        match self.peek(0) {
            Token::End => Ok(()),
            Token::Symbol("=") => Err(Mistake::new(self.offset(), "write `==` to compare")),
            _ => Err(self.expected("an operator or the end")),
        }
    }

    fn expected(&self, wanted: &str) -> Mistake {
        let found = match &self.tokens[self.next] {
            (Token::End, _) => "the end".to_owned(),
            (_, span) => format!("`{}`", &self.text[span.clone()]),
        };
        Mistake::new(self.offset(), format!("expected {wanted}, found {found}"))
    }

    fn since(&self, start: usize, form: Form) -> Expr {
        Expr { form, span: start..self.tokens[self.next - 1].1.end }
    }

    /// Takes the longest expression that starts here.
    pub fn expr(&mut self) -> Result<Expr, Mistake> {
        let start = self.offset();
        let then = self.operation(1)?;
        if !self.eat("if") {
            return Ok(then);
        }
        let condition = self.operation(1)?;
        self.expect("else")?;
        let otherwise = self.expr()?;
        Ok(self.since(start, Form::If(Box::new([condition, then, otherwise]))))
    }

    fn operation(&mut self, weakest: u8) -> Result<Expr, Mistake> {
        let start = self.offset();
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Mistake::new(start, format!("this nests deeper than the limit of {MAX_DEPTH}")));
        }
        let mut left = self.operand()?;
        let mut compared = false;
        loop {
            let negated = self.peek(0) == Token::Word("not") && self.peek(1) == Token::Word("in");
            let Some((op, strength)) = operator(self.peek(negated.into())).filter(|(_, s)| *s >= weakest) else {
                break;
            };
            if compared && strength == COMPARE {
                return Err(Mistake::new(self.offset(), "comparisons do not chain; join them with `and`"));
            }
            compared = strength == COMPARE;
            self.next += 1 + usize::from(negated);
            let right = self.operation(strength + 1)?;
            left = self.since(start, Form::Binary(op, left.into(), right.into()));
            if negated {
                left = self.since(start, Form::Unary(Unary::Not, left.into()));
            }
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr, Mistake> {
        let start = self.offset();
        for (text, op, strength) in
            [("not", Unary::Not, NOT), ("-", Unary::Negate, PREFIX), ("~", Unary::Complement, PREFIX)]
        {
            if self.eat(text) {
                let operand = self.operation(strength)?;
                return Ok(self.since(start, Form::Unary(op, operand.into())));
            }
        }
        let form = self.atom()?;
        let mut expr = self.since(start, form);
        loop {
            let form = if self.eat(".") {
                Form::Field(expr.into(), self.name()?.to_owned())
            } else if self.eat("[") {
                let index = self.expr()?;
                self.expect("]")?;
                Form::Index(expr.into(), index.into())
            } else {
                return Ok(expr);
            };
            expr = self.since(start, form);
        }
    }

    fn atom(&mut self) -> Result<Form, Mistake> {
        let literal = match self.peek(0) {
            Token::Int(value) => Form::Int(value),
            Token::Str(text) => Form::Str(text.to_owned()),
            Token::Word("true") => Form::Bool(true),
            Token::Word("false") => Form::Bool(false),
            Token::Word("null") => Form::Null,
            Token::Word(word) if !KEYWORDS.contains(&word) => {
                let name = self.name()?.to_owned();
                return if self.eat("(") { self.call(name) } else { Ok(Form::Name(name)) };
            }
            _ => return self.bracketed(),
        };
        self.next += 1;
        Ok(literal)
    }

    fn bracketed(&mut self) -> Result<Form, Mistake> {
        if self.eat("(") {
            let inner = self.expr()?;
            self.expect(")")?;
            return Ok(inner.form);
        }
        if !self.eat("[") {
            return Err(self.expected("a value"));
        }
        let mut items = Vec::new();
        while !self.eat("]") {
            items.push(self.expr()?);
            self.separator("]")?;
        }
        Ok(Form::List(items))
    }

    fn separator(&mut self, close: &'static str) -> Result<(), Mistake> {
        if self.eat(",") || self.peek(0) == Token::Symbol(close) {
            return Ok(());
        }
        Err(self.expected(&format!("`,` or `{close}`")))
    }

    fn call(&mut self, function: String) -> Result<Form, Mistake> {
        let (mut positional, mut named) = (Vec::new(), Vec::<(String, Expr)>::new());
        while !self.eat(")") {
            let start = self.offset();
            if self.peek(1) == Token::Symbol("=") {
                let name = self.name()?;
                if named.iter().any(|(earlier, _)| earlier == name) {
                    return Err(Mistake::new(start, format!("`{name}` is given twice")));
                }
                self.expect("=")?;
                named.push((name.to_owned(), self.expr()?));
            } else if !named.is_empty() {
                return Err(Mistake::new(start, "named arguments come last"));
            } else {
                let argument = self.expr()?;
                if positional.is_empty() && self.eat("for") {
                    let name = self.name()?.to_owned();
                    self.expect("in")?;
                    let list = self.expr()?;
                    let each = self.since(start, Form::Each(argument.into(), name, list.into()));
                    self.expect(")")?;
                    return Ok(Form::Call(function, vec![each], named));
                }
                positional.push(argument);
            }
            self.separator(")")?;
        }
        Ok(Form::Call(function, positional, named))
    }
}
