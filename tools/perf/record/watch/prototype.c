// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ABI says where the arguments of an ordinary function are. The compiler may give others
 * to a function that only it can call, and then the location that DWARF has for each parameter
 * at the first instruction is all there is to go by.
 */
#include "record/watch/prototype.h"

#include <dwarf.h>
#include <string.h>

#include "record/watch/code_names.h"
#include "record/watch/passing.h"

#define WORD 8
#define VECTOR_REGISTERS 8
#define ORIGINS_MAX 8

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11 };

static const uint8_t argument_registers[] = { RDI, RSI, RDX, RCX, R8, R9 };
static const uint8_t by_dwarf_number[] = { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP };

struct prototype {
	struct engine_site *site;
	Dwarf_Die function;
	bool is_rust;
	bool is_by_llvm; /* which drops arguments with no sign of it but their locations */
	bool is_off_abi; /* the places of the remaining arguments do not follow from their types */
	unsigned int position, integer_registers, vector_registers; /* used so far */
	size_t stack_size;
};

/* Assigns the next argument its place. */
static struct engine_value assign(struct prototype *prototype, struct passing passing)
{
	struct engine_value value = { .position = prototype->position++,
				      .place = PLACE_UNKNOWN,
				      .type = passing.type,
				      .size = min(passing.size, WORD) };
	unsigned int first = prototype->integer_registers;

	if (passing.by_reference)
		passing = (struct passing){ .size = WORD, .integer_registers = 1 };
	prototype->is_off_abi |= passing.is_unknown;
	if (prototype->is_off_abi)
		return value;
	if (passing.in_memory ||
	    first + passing.integer_registers > ARRAY_SIZE(argument_registers) ||
	    prototype->vector_registers + passing.vector_registers > VECTOR_REGISTERS) {
		if (passing.alignment > WORD)
			prototype->stack_size += -prototype->stack_size % passing.alignment;
		/* Rust would split it between the last register and the stack. */
		prototype->is_off_abi = prototype->is_rust && passing.size > WORD;
		value.place = prototype->is_off_abi ? PLACE_UNKNOWN : PLACE_STACK;
		value.operand = (long long)(WORD + prototype->stack_size);
		prototype->stack_size += passing.size + -passing.size % WORD;
		return value;
	}
	if (passing.integer_registers)
		value.place = argument_registers[first];
	if (passing.integer_registers > 1)
		value.operand = argument_registers[first + 1];
	prototype->integer_registers += passing.integer_registers;
	prototype->vector_registers += passing.vector_registers;
	return value;
}

static uint8_t register_of(const Dwarf_Op *operation)
{
	unsigned int number = operation->atom - DW_OP_reg0;

	if (number < ARRAY_SIZE(by_dwarf_number))
		return by_dwarf_number[number];
	return number < PLACE_STACK ? number : PLACE_UNKNOWN;
}

static void take_constant(struct engine_value *value, const Dwarf_Op *operation, uint64_t address)
{
	uint8_t atom = operation->atom;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
		value->place = PLACE_CONSTANT;
		value->operand = atom - DW_OP_lit0;
	} else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
		value->place = PLACE_CONSTANT;
		value->operand = (long long)operation->number;
	} else if (atom == DW_OP_addr) {
		value->place = PLACE_RELATIVE;
		value->operand = (long long)(operation->number - address);
	}
}

/* Returns whether it has a location at @address. Only a simple one changes @value. */
static bool take_location(struct engine_value *value, Dwarf_Die *parameter, uint64_t address)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword constant;
	Dwarf_Op *steps;
	size_t count;

	if (dwarf_attr(parameter, DW_AT_const_value, &attribute) && value->type != TYPE_SLICE) {
		/* The fixed forms hold unsigned numbers. */
		if (dwarf_whatform(&attribute) == DW_FORM_sdata ?
			    dwarf_formsdata(&attribute, &constant) :
			    dwarf_formudata(&attribute, (Dwarf_Word *)&constant))
			return false;
		value->place = PLACE_CONSTANT;
		value->operand = constant;
		return true;
	}
	if (!dwarf_attr(parameter, DW_AT_location, &attribute) ||
	    dwarf_getlocation_addr(&attribute, address, &steps, &count, 1) != 1)
		return false;
	if (value->type == TYPE_SLICE) {
		if (count != 4 ||
		    max(register_of(&steps[0]), register_of(&steps[2])) >= PLACE_STACK)
			return true;
		value->place = register_of(&steps[0]);
		value->operand = register_of(&steps[2]);
	} else if (count == 1 && register_of(steps) != PLACE_UNKNOWN) {
		value->place = register_of(steps);
	} else if (count == 2 && steps[1].atom == DW_OP_stack_value) {
		take_constant(value, steps, address);
	}
	return true;
}

/* The DIE of which @die is a copy, or itself. */
static Dwarf_Die origin_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	for (int i = 0; i < ORIGINS_MAX && dwarf_attr(&die, DW_AT_abstract_origin, &attribute); i++)
		dwarf_formref_die(&attribute, &die);
	return die;
}

static bool find_copy(Dwarf_Die *function, const Dwarf_Die *parameter, Dwarf_Die *copy)
{
	Dwarf_Die child;

	die__for_each_child(child, function) if (origin_of(child).addr == parameter->addr)
	{
		*copy = child;
		return true;
	}
	return false;
}

static void add_parameter(struct prototype *prototype, Dwarf_Die *parameter)
{
	struct engine_site *site = prototype->site;
	Dwarf_Die copy;
	bool has_copy = find_copy(&prototype->function, parameter, &copy);
	struct passing passing = passing__of(parameter, prototype->is_rust);
	struct engine_value value;
	uint8_t usual_place;

	/* gcc's description of a constructor has hidden parameters that its variants lack. */
	if (!has_copy && prototype->position && die__number(parameter, DW_AT_artificial))
		return;
	value = assign(prototype, passing);
	usual_place = value.place;
	if (prototype->is_off_abi || prototype->is_by_llvm) {
		if (!has_copy || !take_location(&value, &copy, site->address))
			value.place = PLACE_UNKNOWN;
		prototype->is_off_abi |= passing.integer_registers && value.place != usual_place;
	}
	if (value.type && site->argument_count < CAPTURE_ARGUMENTS_MAX &&
	    prototype->position <= POSITION_RESULT)
		site->arguments[site->argument_count++] = value;
}

static void add_parameters(struct prototype *prototype, Dwarf_Die *function)
{
	Dwarf_Die child, packed;

	die__for_each_child(child, function)
	{
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			add_parameter(prototype, &child);
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			die__for_each_child(packed, &child) add_parameter(prototype, &packed);
	}
}

static int take_if_function(Dwarf_Die *function, void *context)
{
	struct prototype *prototype = context;

	if (dwarf_haspc(function, prototype->site->address) != 1)
		return DWARF_CB_OK;
	prototype->function = *function;
	return DWARF_CB_ABORT;
}

/* With -g1, a unit has no types, and its functions look as if they took and returned nothing. */
static bool has_prototype(Dwarf_Die *function, Dwarf_Die *unit)
{
	Dwarf_Die child;

	if (dwarf_hasattr_integrate(function, DW_AT_type) ||
	    dwarf_hasattr_integrate(function, DW_AT_prototyped))
		return true;
	die__for_each_child(child,
			    function) if (dwarf_tag(&child) == DW_TAG_formal_parameter) return true;
	die__for_each_child(child, unit) if (dwarf_tag(&child) == DW_TAG_base_type) return true;
	return false;
}

static bool is_by_llvm(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));

	return producer && strstr(producer, "clang");
}

static bool read_prototype(struct prototype *prototype, struct dwarf_file *dwarf)
{
	struct engine_site *site = prototype->site;
	struct dwarf_unit *unit = dwarf->dwarf ? dwarf_file__unit(dwarf, site->address) : NULL;
	Dwarf_Die *tree = unit ? dwarf_file__tree(dwarf, unit) : NULL, origin;
	struct passing result;

	if (!tree || dwarf_srclang(tree) == DW_LANG_Mips_Assembler)
		return false;
	dwarf_getfuncs(tree, take_if_function, prototype, 0);
	if (!prototype->function.addr)
		return false;
	origin = origin_of(prototype->function);
	if (!has_prototype(&origin, tree))
		return false;
	prototype->is_rust = dwarf_srclang(tree) == DW_LANG_Rust;
	prototype->is_by_llvm = is_by_llvm(tree);
	result = passing__of(&origin, prototype->is_rust);
	site->result.type = result.type;
	site->result.size = min(result.size, WORD);
	if (die__number(&prototype->function, DW_AT_calling_convention) > DW_CC_normal) {
		prototype->is_off_abi = true;
		site->result.place = PLACE_UNKNOWN;
	}
	/* The caller passes the address of a large result first. A long double comes back in st0. */
	prototype->is_off_abi |= result.is_unknown && (!prototype->is_rust || result.size > WORD);
	prototype->integer_registers = result.by_reference ||
				       (result.in_memory && result.alignment <= WORD) ||
				       result.size > 2 * WORD;
	add_parameters(prototype, &origin);
	return true;
}

/* Where the prototype has an integer too, it knows its width and sign. */
static void apply_type(struct engine_value *value, enum given_type type)
{
	bool is_integer = value->type == TYPE_SIGNED || value->type == TYPE_UNSIGNED;

	if (type == GIVEN_STR) {
		value->type = value->type == TYPE_SLICE ? TYPE_SLICE : TYPE_STRING;
	} else if (type == GIVEN_INT32 || (type == GIVEN_INT && !is_integer)) {
		value->type = TYPE_SIGNED;
		value->size = type == GIVEN_INT32 ? sizeof(int32_t) : WORD;
	}
}

bool prototype__describe(struct engine_site *site, struct dwarf_file *dwarf, const char *raw_name,
			 const struct watch_request *request)
{
	const struct passing word = { .type = TYPE_SIGNED, .size = WORD, .integer_registers = 1 };
	struct prototype prototype = { .site = site,
				       .is_off_abi = raw_name__has_changed_arguments(raw_name) };
	unsigned int count = request->type_count;
	bool found;

	site->argument_count = 0;
	site->result = (struct engine_value){ RDX, POSITION_RESULT, RAX, TYPE_SIGNED, WORD };
	found = read_prototype(&prototype, dwarf);
	if (!found) {
		prototype.is_off_abi = false;
		count = count ?: ARRAY_SIZE(argument_registers);
	}
	/* More types than parameters are for the "..." of a function such as printf(). */
	while (site->argument_count < count)
		site->arguments[site->argument_count++] = assign(&prototype, word);
	if (count)
		site->argument_count = count;
	for (unsigned int i = 0; i < request->type_count; i++)
		apply_type(&site->arguments[i], request->types[i]);
	apply_type(&site->result, request->result_type);
	if (raw_name__has_changed_result(raw_name))
		site->result.place = PLACE_UNKNOWN;
	return found;
}

/* A string takes two registers: its address and its length. */
static struct engine_value assign_in_go(unsigned int *used, enum given_type type, uint8_t position)
{
	static const uint8_t registers[] = { RAX, RBX, RCX, RDI, RSI, R8, R9, R10, R11 };
	struct engine_value value = { 0, position, PLACE_UNKNOWN,
				      type == GIVEN_STR ? TYPE_SLICE : TYPE_SIGNED, WORD };
	unsigned int first = *used;

	*used += type == GIVEN_STR ? 2 : 1;
	if (*used <= ARRAY_SIZE(registers)) {
		value.place = registers[first];
		value.operand = registers[*used - 1];
	}
	apply_type(&value, type);
	return value;
}

void prototype__describe_go(struct engine_site *site, const struct watch_request *request)
{
	unsigned int used = 0;

	site->argument_count = request->type_count ?: ARRAY_SIZE(argument_registers);
	for (unsigned int i = 0; i < site->argument_count; i++)
		site->arguments[i] = assign_in_go(&used, request->types[i], i);
	site->result = assign_in_go(&(unsigned int){ 0 }, request->result_type, POSITION_RESULT);
}
