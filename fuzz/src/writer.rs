//! Writes well-typed source, taking each choice from the fuzzer's bytes. When they run out, every
//! choice is the first, which ends the text.

use crate::{Form, SEPARATOR};

type Type = &'static str;

/// By scalar, and then by width.
const TYPES: [[Type; 4]; 4] = [
    ["int", "ivec2", "ivec3", "ivec4"],
    ["uint", "uvec2", "uvec3", "uvec4"],
    ["bool", "bvec2", "bvec3", "bvec4"],
    ["float", "vec2", "vec3", "vec4"],
];

const LITERALS: [&str; 4] = [
    "1 0 2 3 4 5 (-1) (-7) 8 31 32 33 255 256 65535 65536 8388608 16777217 2147483647 (-2147483648) 0xffff0000",
    "1u 0u 2u 3u 4u 31u 32u 255u 65536u 16777217u 0x7fffffffu 0x80000000u 0xffffffffu",
    "true false",
    "1.0 0.0 (-0.0) 0.5 2.0 (-3.0) 0.1 255.0 1e-45 1e-38 16777216.0 4294967296.0 3e38 1e39",
];

// In these forms `T` is the expression's type, `S` its scalar, `I`, `U`, `B` and `F` the int, uint, bool
// and float types of its width, `K` an int, `C` a bool, `V` a float vector and `A` any scalar.
const ANY_FORMS: &str = "(C?T:T) #(I) #(U) #(B) #(A)";
const NUMBER_FORMS: &str = "(T+T) (T-T) (T*T) (T/T) (T*S) (S-T) (T/S) (-T) min(T,T) max(T,S) clamp(T,T,T)";
const FORMS: [&str; 4] = [
    "(T%T) (T%S) (T&T) (T|T) (T^T) (~T) (T<<K) (T>>K) (T>>U) abs(T) sign(T)",
    "(T%T) (T%S) (T&T) (T|T) (T^T) (~T) (T<<K) (T>>K) (T<<T)",
    "(T==T?T:T)",
    "abs(T) sign(T) floor(T) ceil(T) trunc(T) round(T) roundEven(T) fract(T) mod(T,S) mix(T,T,T) mix(T,T,B) \
     step(T,T) smoothstep(S,S,T) sqrt(T) inversesqrt(T) exp(T) exp2(T) log(T) log2(T) pow(T,T) sin(T) cos(T) \
     tan(T) asin(T) acos(T) atan(T) atan(T,T) sinh(T) cosh(T) tanh(T) asinh(T) acosh(T) atanh(T) radians(T) \
     normalize(T) reflect(T,T) refract(T,T,S) faceforward(T,T,T) intBitsToFloat(I) uintBitsToFloat(U) (T+I)",
];
const FORMS_ON_FLOATS: [&str; 4] =
    ["#(F) floatBitsToInt(F)", "#(F) floatBitsToUint(F)", "isnan(F) isinf(F) #(F)", "(T*length(V))"];
const CONDITIONS: &str = "(I<I) (I>=I) (I==I) (U<U) (U!=U) (U<=U) (T&&T) (T||T) (T^^T) (!T)";
const VECTOR_CONDITIONS: &str = "lessThan(I,I) equal(U,U) notEqual(T,T) not(T) #(any(T)) #(all(T))";
const NAMES: [&str; 4] = ["n byte i row col coord(1) count", "u seed.z", "flag", "x z.x scale"];
const READS: [&str; 4] = [
    "n(K,K) n.at(K) n.at(K,K) byte(K,K)",
    "u(K) u.at(U) seed[K]",
    "flag.at(K)",
    "x(K,K) x.at(K) x.at(K,K) z(K,K)[K] pixel.at(K).a pixel.at(K,K,K).g",
];
const LOOP_HEADS: &str = "int#=0;#<3;#++ int#=-1;#<=1;#++ int#=70;#>0;#-=1 int#=0;#<0;#++ int#=0;#<1;++# \
    int#=0;#<(K&7);#++ int#=K%5;#<=clamp(K,0,9);#+=2 int#=4;#>=min(K&3,2);#-- int#=0;#<9;#+=(K&3)+1 \
    int#=2147483640;#<2147483647;#++ int#=K;#<K;#+=K";

#[derive(Default)]
pub struct Writer<'a> {
    choices: &'a [u8],
    /// 3 where there are no floats, and otherwise 4.
    scalars: usize,
    has_arrays: bool,
    /// Each name in scope, and whether it can be assigned.
    variables: Vec<(String, Type, bool)>,
    /// The result and `in` parameter of each helper, and the type of any `inout` parameter.
    helpers: Vec<(Type, Type, Option<Type>)>,
    names: usize,
    open_loops: usize,
}

fn parts(ty: Type) -> (usize, usize) {
    let place = TYPES.as_flattened().iter().position(|&known| known == ty).unwrap_or(0);
    (place / 4, place % 4)
}

impl<'a> Writer<'a> {
    /// The source, and whether it is free of floats, so that every tier must give the same answer.
    pub fn write(choices: &'a [u8], form: Form, result: Type) -> (String, bool) {
        let mut writer = Self { choices, ..Self::default() };
        let is_exact = parts(result).0 < 3 && writer.choose(4) > 0;
        writer.scalars = if is_exact { 3 } else { 4 };
        writer.has_arrays = !matches!(form, Form::Map | Form::Combiner);
        let mut source: String = (0..writer.choose(3)).map(|_| writer.helper()).collect();
        let is_kernel = matches!(form, Form::Kernel | Form::NamedOutputs);
        for _ in 0..1 + usize::from(is_kernel && writer.choose(3) == 1) {
            source.extend(is_kernel.then_some(SEPARATOR));
            source += &writer.body(form, result);
        }
        // An arbitrary combiner's answer depends on the order in which a tier applies it.
        (source, is_exact && !matches!(form, Form::Combiner))
    }

    fn choose(&mut self, options: usize) -> usize {
        self.choices.split_off_first().map_or(0, |&byte| usize::from(byte) % options)
    }

    fn word(&mut self, words: &[&'static str]) -> &'static str {
        let words: Vec<_> = words.iter().flat_map(|words| words.split_whitespace()).collect();
        words[self.choose(words.len())]
    }

    fn any_type(&mut self) -> Type {
        TYPES[self.choose(self.scalars)][self.choose(8).saturating_sub(4)]
    }

    fn declare(&mut self, ty: Type, is_mutable: bool) -> String {
        self.names += 1;
        self.variables.push((format!("v{}", self.names), ty, is_mutable));
        format!("v{}", self.names)
    }

    fn variable(&mut self, suits: impl Fn(Type, bool) -> bool) -> Option<(String, Type)> {
        let choice = self.choose(256);
        let found: Vec<_> = self.variables.iter().rev().filter(|known| suits(known.1, known.2)).collect();
        found.get(choice % found.len().max(1)).map(|known| (known.0.clone(), known.1))
    }

    fn helper(&mut self) -> String {
        self.variables.clear();
        let (result, param, changed) =
            (self.any_type(), self.any_type(), (self.choose(3) == 1).then(|| self.any_type()));
        let mut params = format!("{param} {}", self.declare(param, true));
        params.extend(changed.map(|ty| format!(", inout {ty} {}", self.declare(ty, true))));
        let body = self.statements(Some(result), 2) + &self.leave(Some(result));
        self.helpers.push((result, param, changed));
        format!("{result} f{}({params}) {{\n{body}}}\n", self.helpers.len() - 1)
    }

    fn body(&mut self, form: Form, result: Type) -> String {
        self.variables = match form {
            Form::Map => vec![("i".into(), "int", false), ("x".into(), result, false)],
            Form::Combiner => vec![("a".into(), result, false), ("b".into(), result, false)],
            Form::NamedOutputs => vec![("second".into(), "int", true), ("first".into(), result, true)],
            _ => Vec::new(),
        };
        if let Form::NamedOutputs = form {
            return format!("second = i; first = {};\n{}", self.expr(result, 2), self.statements(None, 3));
        }
        // Returning a variable keeps the statements that change it alive.
        let start = self.expr(result, 3);
        let name = self.declare(result, true);
        format!("{result} {name} = {start};\n{}return {name};", self.statements(Some(result), 3))
    }

    fn leave(&mut self, result: Option<Type>) -> String {
        format!("return {};\n", result.map_or(String::new(), |ty| self.expr(ty, 2)))
    }

    fn statements(&mut self, result: Option<Type>, depth: usize) -> String {
        (0..self.choose(4)).map(|_| self.statement(result, depth)).collect()
    }

    fn block(&mut self, result: Option<Type>, depth: usize) -> String {
        let outer = self.variables.len();
        let text = self.statement(result, depth - 1) + &self.statements(result, depth - 1);
        self.variables.truncate(outer);
        format!("{{\n{text}}}\n")
    }

    fn statement(&mut self, result: Option<Type>, depth: usize) -> String {
        match self.choose(12) {
            4 if depth > 0 => format!("if ({}) {}", self.expr("bool", 2), self.block(result, depth)),
            5 if depth > 0 => {
                let condition = self.expr("bool", 2);
                format!("if ({condition}) {} else {}", self.block(result, depth), self.block(result, depth))
            }
            6 | 7 if depth > 0 => self.for_loop(result, depth),
            8 if self.open_loops > 0 => {
                format!("if ({}) {};\n", self.expr("bool", 2), self.word(&["break continue"]))
            }
            9 => format!("if ({}) {}", self.expr("bool", 2), self.leave(result)),
            10 if self.open_loops > 0 => format!("{};\n", self.word(&["break continue"])),
            3 | 8 => {
                let ty = self.any_type();
                let value = self.expr(ty, 2);
                format!("{ty} {} = {value};\n", self.declare(ty, true))
            }
            _ => match self.variable(|_, is_mutable| is_mutable) {
                Some((name, ty)) => self.assignment(&name, ty, 3) + ";\n",
                None => ";".into(),
            },
        }
    }

    fn for_loop(&mut self, result: Option<Type>, depth: usize) -> String {
        let others = [
            (self.has_arrays, "int#=0;#<count;#++ int#=byte;#>250;#--"),
            (self.scalars == 4, "float#=0.0;#<1.0;#+=0.25 float#=2.5;#>=-1;#--"),
            (self.scalars == 4 && self.has_arrays, "float#=0;#<scale;#+=0.5 int#=0;#<int(scale*2.0);#++"),
            (true, "uint#=5u;#>0u;#-- uint#=4294967290u;#<4294967295u;#++"),
            (true, LOOP_HEADS),
        ];
        let head = self.word(&others.map(|(is_allowed, heads)| if is_allowed { heads } else { "" }));
        let (ty, clauses) = head.split_at(head.find('#').unwrap_or(0));
        let clauses = self.fill(&clauses.replace('#', "$"), "int", 1);
        let counter = self.declare(ty, false);
        self.open_loops += 1;
        let body = self.block(result, depth);
        self.open_loops -= 1;
        self.variables.pop();
        format!("for ({ty} {}) {body}", clauses.replace('$', &counter))
    }

    fn assignment(&mut self, name: &str, ty: Type, depth: usize) -> String {
        let (scalar, width) = parts(ty);
        let operators =
            ["$+=T $^=T $*=T $%=T $>>=K $++", "$+=T $|=T $/=T $<<=K --$", "", "$+=T $*=S $/=T $--"];
        let form = self.word(&[operators[scalar], "$=T", if width > 0 { "#($[K]=S) #($.y=S)" } else { "" }]);
        self.fill(form, ty, depth).replace('$', name)
    }

    fn expr(&mut self, ty: Type, depth: usize) -> String {
        let (scalar, width) = parts(ty);
        let choice = self.choose(if depth == 0 { 4 } else { 16 });
        let form = match choice {
            1 | 3 if let Some((name, _)) = self.variable(|known, _| known == ty) => return name,
            2..=4 if self.has_arrays && width == 0 && depth > 0 => self.word(&[READS[scalar], NAMES[scalar]]),
            2 | 3 if self.has_arrays && width == 0 => self.word(&[NAMES[scalar]]),
            0..=4 if width == 0 => self.word(&[LITERALS[scalar]]),
            0..=4 => ["", "#(S,S)", "#(S,S,S)", "#(S,S,S,S)"][width],
            5 if let Some((name, _)) = self.variable(|known, is_mutable| known == ty && is_mutable) => {
                return format!("({})", self.assignment(&name, ty, depth - 1));
            }
            6 if let Some(call) = self.call(depth - 1) => return format!("{ty}(({call}).x)"),
            7 => {
                let part = if width == 0 { self.word(&["[K] .w .s"]) } else { &".wxxy"[..width + 2] };
                return self.expr(TYPES[scalar][3], depth - 1) + &self.fill(part, ty, depth - 1);
            }
            8 => self.word(&[ANY_FORMS, if self.scalars == 4 { FORMS_ON_FLOATS[scalar] } else { "" }]),
            _ if scalar == 2 && width > 0 => self.word(&[VECTOR_CONDITIONS, FORMS[scalar]]),
            _ if scalar == 2 => {
                self.word(&[CONDITIONS, if self.scalars == 4 { "(F<F) (F>=F) (F==F)" } else { "" }])
            }
            9..=12 => self.word(&[NUMBER_FORMS]),
            _ => self.word(&[FORMS[scalar]]),
        };
        self.fill(form, ty, depth.saturating_sub(1))
    }

    fn call(&mut self, depth: usize) -> Option<String> {
        let index = self.choose(self.helpers.len().max(1));
        let (_, param, changed) = *self.helpers.get(index)?;
        let second = match changed {
            Some(ty) => format!(", {}", self.variable(|known, is_mutable| known == ty && is_mutable)?.0),
            None => String::new(),
        };
        Some(format!("f{index}({}{second})", self.expr(param, depth)))
    }

    /// Puts `ty` for each `#` of `form`, and an expression for each capital that stands alone.
    fn fill(&mut self, form: &str, ty: Type, depth: usize) -> String {
        let (scalar, width) = parts(ty);
        let mut text = String::new();
        for piece in form.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
            let (word, mark) =
                piece.split_at(piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric()).len());
            let hole = match word {
                "T" => Some(ty),
                "S" => Some(TYPES[scalar][0]),
                "I" | "U" | "B" | "F" => "IUBF".find(word).map(|scalar| TYPES[scalar][width]),
                "K" => Some("int"),
                "C" => Some("bool"),
                "V" => Some(TYPES[3][self.choose(4)]),
                "A" => Some(TYPES[self.choose(self.scalars)][0]),
                _ => None,
            };
            text += &hole.map_or(word.to_owned(), |ty| self.expr(ty, depth));
            text += if mark == "#" { ty } else { mark };
        }
        text
    }
}
