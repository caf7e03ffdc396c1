// SPDX-License-Identifier: GPL-2.0-or-later
#include "python/tracepoints.h"

#include <ctype.h>
#include <traceevent/event-parse.h>

#include "base/hash.h"
#include "base/text.h"
#include "decode/tracepoint/tracepoint.h"
#include "python/handler.h"
#include "python/sample_dict.h"

struct tracepoint_handler {
	PyObject *name; /* "SYSTEM__NAME" */
	PyObject *function; /* NULL if the script ignores the tracepoint */
	bool is_fallback; /* the script has no function of that name */
	long parameter_count; /* of @function; 0 if unknown */
};

struct tracepoint_handlers {
	struct script *script;
	bool samples_are_rows;
	struct hash by_id; /* struct tracepoint_handler, made at a tracepoint's first sample */
};

/* Older kernels leave these names in their print formats. */
static bool parse_constant(const char *text, unsigned long long *value)
{
	static const char *const softirqs[] = {
		"HI_SOFTIRQ",	   "TIMER_SOFTIRQ",	   "NET_TX_SOFTIRQ",  "NET_RX_SOFTIRQ",
		"BLOCK_SOFTIRQ",   "BLOCK_IOPOLL_SOFTIRQ", "TASKLET_SOFTIRQ", "SCHED_SOFTIRQ",
		"HRTIMER_SOFTIRQ", "RCU_SOFTIRQ",
	};

	for (*value = 0; *value < ARRAY_SIZE(softirqs); ++*value)
		if (!strcmp(text, softirqs[*value]))
			return true;
	*value = strtoull(text, NULL, 0);
	return isdigit((unsigned char)*text);
}

static PyObject *bytes_to_str(const char *bytes)
{
	char *text = text__from_bytes(bytes ?: "", strlen(bytes ?: ""));
	PyObject *str = text ? PyUnicode_FromString(text) : PyErr_NoMemory();

	free(text);
	return str;
}

/* Tells Core's flag_str() and symbol_str() what the print format calls each value of a field. */
struct definitions {
	struct script *script;
	PyObject *event;
	const char *field; /* the field that the print format mentioned last */
};

static int define_value(struct definitions *to, const char *handler, unsigned long long value,
			const char *name)
{
	return script__call_optional(to->script, handler,
				     Py_BuildValue("(ONKN)", to->event, bytes_to_str(to->field),
						   value, bytes_to_str(name)));
}

static int define_values(struct definitions *to, const char *handler,
			 const struct tep_print_flag_sym *entry)
{
	unsigned long long value;
	int err = 0;

	for (; entry && !err; entry = entry->next)
		if (entry->value && parse_constant(entry->value, &value))
			err = define_value(to, handler, value, entry->str);
	return err;
}

static int define_flags(struct definitions *to, const struct tep_print_arg_flags *flags)
{
	PyObject *arguments = Py_BuildValue("(ONN)", to->event, bytes_to_str(to->field),
					    bytes_to_str(flags->delim));
	int err = script__call_optional(to->script, "define_flag_field", arguments);

	return err ?: define_values(to, "define_flag_value", flags->flags);
}

static int define_symbols(struct definitions *to, const struct tep_print_arg_symbol *symbol)
{
	PyObject *arguments = Py_BuildValue("(ON)", to->event, bytes_to_str(to->field));
	int err = script__call_optional(to->script, "define_symbolic_field", arguments);

	return err ?: define_values(to, "define_symbolic_value", symbol->symbols);
}

/* In 'field ? __print_flags(field, ...) : "R"', "R" is the name of the value 0. */
static bool names_zero(const struct tep_print_arg_op *op)
{
	return op->op && !strcmp(op->op, ":") && op->left && op->left->type == TEP_PRINT_FLAGS &&
	       op->right && op->right->type == TEP_PRINT_ATOM;
}

/* libtraceevent has parsed the expression by recursion, so its depth is known to fit. */
static int define_expression(struct definitions *to, const struct tep_print_arg *arg)
{
	int err;

	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FIELD:
		to->field = arg->field.name;
		return 0;
	case TEP_PRINT_FLAGS:
		return define_expression(to, arg->flags.field) ?: define_flags(to, &arg->flags);
	case TEP_PRINT_SYMBOL:
		return define_expression(to, arg->symbol.field) ?: define_symbols(to, &arg->symbol);
	case TEP_PRINT_TYPE:
		return define_expression(to, arg->typecast.item);
	case TEP_PRINT_OP:
		err = define_expression(to, arg->op.left);
		if (!err)
			err = define_expression(to, arg->op.right);
		if (!err && names_zero(&arg->op))
			err = define_value(to, "define_flag_value", 0, arg->op.right->atom.atom);
		return err;
	default:
		return 0;
	}
}

static long count_parameters(PyObject *function)
{
	PyObject *code = PyObject_GetAttrString(function, "__code__");
	PyObject *count = code ? PyObject_GetAttrString(code, "co_argcount") : NULL;
	long number = count ? PyLong_AsLong(count) : 0;

	PyErr_Clear();
	Py_XDECREF(count);
	Py_XDECREF(code);
	return number;
}

static int set_up_handler(struct tracepoint_handlers *handlers, struct tracepoint_handler *handler,
			  const struct tracepoint *tracepoint)
{
	struct script *script = handlers->script;
	struct definitions definitions = { .script = script };
	const char *name;
	int err = 0;

	handler->name = PyUnicode_FromFormat("%s__%s", tracepoint->system, tracepoint->name);
	name = handler->name ? PyUnicode_AsUTF8(handler->name) : NULL;
	if (!name)
		return script__fail(script);
	handler->function = script__handler(script, name);
	handler->is_fallback = !handler->function;
	if (handler->is_fallback && !handlers->samples_are_rows)
		handler->function = script__handler(script, "trace_unhandled");
	if (handler->function)
		handler->parameter_count = count_parameters(handler->function);
	definitions.event = handler->name;
	for (struct tep_print_arg *arg = tracepoint->format->print_fmt.args; arg && !err;
	     arg = arg->next)
		err = define_expression(&definitions, arg);
	return err;
}

static uint64_t read_number(const struct tracepoint_field *field, const struct sample *sample)
{
	size_t size;
	const void *bytes = tracepoint_field__bytes(field, sample->fields->raw,
						    sample->fields->raw_size, &size);

	return bytes ? tep_read_number(field->format->event->tep, bytes, (int)size) : 0;
}

uint64_t sample__tracepoint_number(const struct sample *sample, const char *name)
{
	const struct tracepoint_field *field = sample->tracepoint ?
						       tracepoint__field(sample->tracepoint, name) :
						       NULL;

	return field ? read_number(field, sample) : 0;
}

static PyObject *field_to_object(const struct tracepoint_field *field, const struct value *value,
				 const struct sample *sample)
{
	const void *bytes;
	size_t size;

	if (value->type == VALUE_NULL)
		Py_RETURN_NONE;
	switch (field->kind) {
	case FIELD_SIGNED:
		return PyLong_FromLongLong((int64_t)read_number(field, sample));
	case FIELD_UNSIGNED:
		return PyLong_FromUnsignedLongLong(value->integer);
	case FIELD_STRING:
		return PyUnicode_FromString(value->text);
	default:
		bytes = tracepoint_field__bytes(field, sample->fields->raw,
						sample->fields->raw_size, &size);
		return PyByteArray_FromStringAndSize(bytes, bytes ? size : 0);
	}
}

static bool append(PyObject *list, PyObject *item)
{
	bool done = item && !PyList_Append(list, item);

	Py_XDECREF(item);
	return done;
}

/* @fields is a handler's list of arguments, or the dict that trace_unhandled() takes. */
static bool add(PyObject *fields, const char *name, PyObject *value)
{
	return PyList_Check(fields) ? append(fields, value) : dict__put(fields, name, value);
}

static bool add_fields(PyObject *fields, const struct script_options *options,
		       const struct sample *sample, const struct value *values)
{
	const struct tracepoint *tracepoint = sample->tracepoint;
	int32_t pid = (int32_t)sample__tracepoint_number(sample, "common_pid");
	bool done = add(fields, "common_cpu", PyLong_FromLong(sample->cpu)) &&
		    add(fields, "common_s", PyLong_FromLongLong(sample->time / NSEC_PER_SEC)) &&
		    add(fields, "common_ns", PyLong_FromLongLong(sample->time % NSEC_PER_SEC)) &&
		    add(fields, "common_pid", PyLong_FromLong(pid)) &&
		    add(fields, "common_comm", PyUnicode_FromString(sample->thread->comm->name)) &&
		    add(fields, "common_callchain", sample__chain_to_list(sample, options));

	for (size_t i = 0; done && i < tracepoint->field_count; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];

		if (!field->common)
			done = add(fields, field->name, field_to_object(field, &values[i], sample));
	}
	return done;
}

static PyObject *make_arguments(const struct script *script,
				const struct tracepoint_handler *handler,
				const struct sample *sample, const struct value *values)
{
	PyObject *list = Py_BuildValue(handler->is_fallback ? "[OO{}]" : "[OO]", handler->name,
				       script->context);
	bool done = list && add_fields(handler->is_fallback ? PyList_GET_ITEM(list, 2) : list,
				       &script->options, sample, values);
	PyObject *tuple;

	/* A handler with one extra parameter gets the event dict too. */
	if (done && handler->parameter_count == PyList_GET_SIZE(list) + 1)
		done = append(list, sample__to_dict(sample, &script->options));
	tuple = done ? PyList_AsTuple(list) : NULL;
	Py_XDECREF(list);
	return tuple;
}

int tracepoint_handlers__call(struct tracepoint_handlers *handlers, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->tracepoint;
	struct tracepoint_handler *handler = hash__find(&handlers->by_id, tracepoint->id, 0);
	const struct value *values;
	int err = 0;

	if (!handler) {
		handler = calloc(1, sizeof(*handler));
		if (!handler || hash__put(&handlers->by_id, tracepoint->id, 0, handler)) {
			free(handler);
			return -ENOMEM;
		}
		err = set_up_handler(handlers, handler, tracepoint);
	}
	if (err || !handler->function)
		return err;
	err = tracepoint__decode(tracepoint, sample->fields->raw, sample->fields->raw_size,
				 &values);
	if (err)
		return err;
	return script__call(handlers->script, handler->function,
			    make_arguments(handlers->script, handler, sample, values));
}

struct tracepoint_handlers *tracepoint_handlers__new(struct script *script, bool samples_are_rows)
{
	struct tracepoint_handlers *handlers = calloc(1, sizeof(*handlers));

	if (handlers)
		*handlers = (struct tracepoint_handlers){ .script = script,
							  .samples_are_rows = samples_are_rows };
	return handlers;
}

void tracepoint_handlers__delete(struct tracepoint_handlers *handlers)
{
	if (!handlers)
		return;
	hash__for_each(slot, &handlers->by_id) {
		struct tracepoint_handler *handler = slot->value;

		Py_XDECREF(handler->name);
		Py_XDECREF(handler->function);
		free(handler);
	}
	hash__free(&handlers->by_id);
	free(handlers);
}
