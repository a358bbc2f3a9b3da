package dev.ratelimit.deployment;

import dev.ratelimit.runtime.entry.MethodSpec;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.FieldInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.MethodParameterInfo;
import org.jboss.jandex.Type;
import org.jspecify.annotations.Nullable;

/** Checks {@code keyFrom} and {@code costFrom}, and works out how to read them. */
final class ArgumentPaths {

    private static final Set<String> WHOLE_NUMBERS = Set.of(
            "byte", "short", "int", "long", "java.lang.Byte", "java.lang.Short", "java.lang.Integer", "java.lang.Long");

    /** The kind of key source that reads what each annotation binds. */
    private static final Map<String, String> BINDINGS = Map.of(
            "jakarta.ws.rs.QueryParam",
            "query",
            "jakarta.ws.rs.CookieParam",
            "cookie",
            "jakarta.ws.rs.PathParam",
            "path",
            "org.jboss.resteasy.reactive.RestQuery",
            "query",
            "org.jboss.resteasy.reactive.RestCookie",
            "cookie",
            "org.jboss.resteasy.reactive.RestPath",
            "path");

    private record Resolved(MethodSpec.Path path, Type type) {}

    private final IndexView index;

    ArgumentPaths(IndexView index) {
        this.index = index;
    }

    /** @throws IllegalArgumentException saying what is wrong */
    MethodSpec.Path key(String written, Hierarchy.Member member) {
        Resolved resolved = resolve("keyFrom", written, member);
        if (!readsAsText(resolved.type())) {
            throw new IllegalArgumentException("keyFrom=\"" + written + "\" is a " + resolved.type()
                    + ", which has no toString() of its own, so every call would be a new caller."
                    + " Name a field of it");
        }
        return resolved.path();
    }

    /** @throws IllegalArgumentException saying what is wrong */
    MethodSpec.Path cost(String written, Hierarchy.Member member) {
        Resolved resolved = resolve("costFrom", written, member);
        if (!WHOLE_NUMBERS.contains(resolved.type().name().toString())) {
            throw new IllegalArgumentException(
                    "costFrom=\"" + written + "\" is a " + resolved.type() + ". It must be an int or a long");
        }
        return resolved.path();
    }

    /** As {@link MethodSpec#converted}. Quarkus REST binds a parameter without an annotation to the path, if that has its name. */
    Map<String, MethodSpec.Path> converted(Hierarchy.Member member) {
        Map<String, MethodSpec.Path> found = new HashMap<>();
        for (MethodInfo declaration : member.declarations()) {
            for (MethodParameterInfo parameter : declaration.parameters()) {
                Type type = unwrap(parameter.type());
                if (type.kind() == Type.Kind.PARAMETERIZED_TYPE
                        || type.name().equals(DotName.STRING_NAME)
                        || type.name().toString().startsWith("jakarta.ws.rs.")
                        || !readsAsText(type)) {
                    continue;
                }
                MethodSpec.Path path =
                        new MethodSpec.Path(String.valueOf(parameter.name()), parameter.position(), List.of());
                List<AnnotationInstance> bindings = parameter.declaredAnnotations().stream()
                        .filter(annotation -> annotation
                                .name()
                                .toString()
                                .matches("jakarta\\.ws\\.rs\\..*Param|org\\.jboss\\.resteasy\\.reactive\\.Rest.*"))
                        .toList();
                if (bindings.isEmpty()) {
                    found.putIfAbsent("path:" + parameter.name(), path);
                }
                for (AnnotationInstance binding : bindings) {
                    String name = binding.value() == null
                                    || binding.value().asString().isEmpty()
                            ? parameter.name()
                            : binding.value().asString();
                    found.put(BINDINGS.getOrDefault(binding.name().toString(), "other") + ":" + name, path);
                }
            }
        }
        return found;
    }

    private Resolved resolve(String attribute, String written, Hierarchy.Member member) {
        List<String> names =
                Stream.of(written.split("\\.", -1)).map(String::strip).toList();
        int parameter = parameter(attribute, names.get(0), member);
        Type type = unwrap(member.method().parameterType(parameter));
        List<MethodSpec.Accessor> steps = new ArrayList<>();
        for (String name : names.subList(1, names.size())) {
            AnnotationTarget found = property(type, name);
            if (found instanceof MethodInfo getter) {
                steps.add(new MethodSpec.Accessor(getter.declaringClass().name().toString(), getter.name(), false));
                type = unwrap(getter.returnType());
            } else if (found instanceof FieldInfo field) {
                steps.add(new MethodSpec.Accessor(field.declaringClass().name().toString(), field.name(), true));
                type = unwrap(field.type());
            } else {
                throw new IllegalArgumentException(
                        attribute + "=\"" + written + "\": " + type + " has no field or getter '" + name + "'");
            }
        }
        return new Resolved(new MethodSpec.Path(String.join(".", names), parameter, steps), type);
    }

    /** An implementation may rename a parameter, so the declaration with the annotation is asked first. */
    private static int parameter(String attribute, String name, Hierarchy.Member member) {
        List<MethodInfo> declarations = member.declarations().stream()
                .sorted(Comparator.comparing(method -> !LimitAnnotations.areWrittenOn(method)))
                .toList();
        Set<String> known = new LinkedHashSet<>();
        for (MethodInfo method : declarations) {
            for (int i = 0; i < method.parametersCount(); i++) {
                if (name.equals(method.parameterName(i))) {
                    return i;
                }
                known.add(Objects.requireNonNullElse(method.parameterName(i), "(unnamed: compile with -parameters)"));
            }
        }
        throw new IllegalArgumentException(attribute + " names '" + name + "', but the parameters are " + known);
    }

    private @Nullable AnnotationTarget property(Type type, String name) {
        ClassInfo declared = classOf(type);
        if (declared == null || name.isEmpty()) {
            return null;
        }
        String capital = Character.toUpperCase(name.charAt(0)) + name.substring(1);
        for (ClassInfo owner : Hierarchy.of(declared, index).types()) {
            for (String getter : List.of(name, "get" + capital, "is" + capital)) {
                MethodInfo method = owner.method(getter);
                if (method != null && !Modifier.isStatic(method.flags())) {
                    return method;
                }
            }
            FieldInfo field = owner.field(name);
            if (field != null && !Modifier.isStatic(field.flags())) {
                return field;
            }
        }
        return null;
    }

    /** For an interface or {@code Object}, only the value can tell. */
    private boolean readsAsText(Type type) {
        ClassInfo declared = classOf(type);
        if (declared == null || declared.isInterface() || declared.isEnum()) {
            return type.kind() != Type.Kind.ARRAY;
        }
        return Hierarchy.of(declared, index).types().stream().anyMatch(owner -> owner.method("toString") != null);
    }

    private @Nullable ClassInfo classOf(Type type) {
        return type.kind() == Type.Kind.PRIMITIVE || type.kind() == Type.Kind.ARRAY || type.kind() == Type.Kind.VOID
                ? null
                : index.getClassByName(type.name());
    }

    private static Type unwrap(Type type) {
        return type.kind() == Type.Kind.PARAMETERIZED_TYPE
                        && type.name().toString().equals("java.util.Optional")
                ? type.asParameterizedType().arguments().get(0)
                : type;
    }
}
