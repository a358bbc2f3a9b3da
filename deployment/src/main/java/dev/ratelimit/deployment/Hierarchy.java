package dev.ratelimit.deployment;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;
import org.jspecify.annotations.Nullable;

/** A type with its supertypes, nearest first: the classes, then the interfaces. The JDK's own are left out. */
record Hierarchy(ClassInfo type, List<ClassInfo> types) {

    /**
     * One method of the type.
     *
     * @param declarations the one that runs, then those that it overrides
     */
    record Member(List<MethodInfo> declarations) {
        MethodInfo method() {
            return declarations.get(0);
        }
    }

    static Hierarchy of(ClassInfo type, IndexView index) {
        List<ClassInfo> types = new ArrayList<>();
        for (ClassInfo next = type; next != null; next = find(next.superName(), index)) {
            types.add(next);
        }
        for (int i = 0; i < types.size(); i++) {
            for (DotName name : types.get(i).interfaceNames()) {
                ClassInfo found = find(name, index);
                if (found != null
                        && types.stream().noneMatch(known -> known.name().equals(name))) {
                    types.add(found);
                }
            }
        }
        return new Hierarchy(type, types);
    }

    /** The instance methods that can be called from outside. */
    List<Member> members() {
        List<Member> members = new ArrayList<>();
        for (ClassInfo declaring : types) {
            for (MethodInfo method : declaring.methods()) {
                int flags = method.flags();
                if (method.isConstructor()
                        || method.isSynthetic()
                        || Modifier.isStatic(flags)
                        || Modifier.isPrivate(flags)) {
                    continue;
                }
                List<Member> overriding = members.stream()
                        .filter(member -> overrides(member.method(), method))
                        .toList();
                overriding.forEach(member -> member.declarations().add(method));
                if (overriding.isEmpty()) {
                    members.add(new Member(new ArrayList<>(List.of(method))));
                }
            }
        }
        return members;
    }

    boolean includes(ClassInfo other) {
        return types.stream().anyMatch(known -> known.name().equals(other.name()));
    }

    /** A parameter whose type is a variable of the supertype is taken to match any class. */
    private static boolean overrides(MethodInfo lower, MethodInfo upper) {
        if (!lower.name().equals(upper.name())
                || lower.parametersCount() != upper.parametersCount()
                || lower.declaringClass().name().equals(upper.declaringClass().name())) {
            return false;
        }
        return IntStream.range(0, lower.parametersCount())
                .allMatch(i -> lower.parameterType(i)
                                .name()
                                .equals(upper.parameterType(i).name())
                        || (upper.parameterType(i).kind() == Type.Kind.TYPE_VARIABLE
                                && lower.parameterType(i).kind() != Type.Kind.PRIMITIVE));
    }

    private static @Nullable ClassInfo find(@Nullable DotName name, IndexView index) {
        return name == null || name.toString().startsWith("java.") ? null : index.getClassByName(name);
    }
}
