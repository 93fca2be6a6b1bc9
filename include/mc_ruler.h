/*
 * Marks regions of C and C++ code for llvm-mca. The markers are live only where MC_RULER_ENABLED is defined, which
 * mc_ruler() and `optlens build` do for a compile of their own. Elsewhere they are nothing.
 *
 *   MC_MEASURE_BEGIN(name);             ...  MC_MEASURE_END();
 *   MC_MEASURE_BEGIN_WITH(name, x, y);  ...  MC_MEASURE_END_WITH(result);
 *
 * The optimizer moves arithmetic freely across the first pair. The second pair takes up to eight variables each, and
 * keeps between them whatever leads from the inputs to the outputs.
 */
#ifndef MC_RULER_H
#define MC_RULER_H

#if !defined(MC_RULER_ENABLED) || !defined(__GNUC__)

#define MC_MEASURE_BEGIN(name) ((void)0)
#define MC_MEASURE_END() ((void)0)
#define MC_MEASURE_BEGIN_WITH(name, ...) ((void)0)
#define MC_MEASURE_END_WITH(...) ((void)0)

#else

#define MC_MEASURE_BEGIN(name) __asm__ __volatile__("# LLVM-MCA-BEGIN " #name)
#define MC_MEASURE_END() __asm__ __volatile__("# LLVM-MCA-END")
#define MC_MEASURE_BEGIN_WITH(name, ...) MC_RULER_FENCE("# LLVM-MCA-BEGIN " #name, __VA_ARGS__)
#define MC_MEASURE_END_WITH(...) MC_RULER_FENCE("# LLVM-MCA-END", __VA_ARGS__)

/*
 * A tie is an empty statement that claims to change a value. Volatile statements keep their order, so the ties before
 * the marker hold back what computes the values, and those after it hold back what uses them.
 */
#define MC_RULER_FENCE(marker, ...)             \
    do {                                        \
        MC_RULER_TIE_ALL(__VA_ARGS__);          \
        __asm__ __volatile__(marker : : : "memory"); \
        MC_RULER_TIE_ALL(__VA_ARGS__);          \
    } while (0)

#define MC_RULER_TIE_ALL(...) MC_RULER_NINTH(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)
#define MC_RULER_NINTH(a, b, c, d, e, f, g, h, count, ...) MC_RULER_TIE_##count
#define MC_RULER_TIE_2(value, ...) MC_RULER_TIE_1(value); MC_RULER_TIE_1(__VA_ARGS__)
#define MC_RULER_TIE_3(value, ...) MC_RULER_TIE_1(value); MC_RULER_TIE_2(__VA_ARGS__)
#define MC_RULER_TIE_4(value, ...) MC_RULER_TIE_1(value); MC_RULER_TIE_3(__VA_ARGS__)
#define MC_RULER_TIE_5(value, ...) MC_RULER_TIE_1(value); MC_RULER_TIE_4(__VA_ARGS__)
#define MC_RULER_TIE_6(value, ...) MC_RULER_TIE_1(value); MC_RULER_TIE_5(__VA_ARGS__)
#define MC_RULER_TIE_7(value, ...) MC_RULER_TIE_1(value); MC_RULER_TIE_6(__VA_ARGS__)
#define MC_RULER_TIE_8(value, ...) MC_RULER_TIE_1(value); MC_RULER_TIE_7(__VA_ARGS__)

/* A value is tied in the kind of register that it lives in, so that the tie costs no instruction. */
#if defined(__AVX512F__)
#define MC_RULER_VECTOR_REGISTER "+v"
#define MC_RULER_VECTOR_BYTES 64
#elif defined(__AVX__)
#define MC_RULER_VECTOR_REGISTER "+x"
#define MC_RULER_VECTOR_BYTES 32
#elif defined(__SSE2__)
#define MC_RULER_VECTOR_REGISTER "+x"
#define MC_RULER_VECTOR_BYTES 16
#elif defined(__aarch64__)
#define MC_RULER_VECTOR_REGISTER "+w"
#define MC_RULER_VECTOR_BYTES 16
#else
#define MC_RULER_VECTOR_REGISTER "+m"
#define MC_RULER_VECTOR_BYTES 0
#endif

/* Type classes 1 to 5 are the integers and pointers, 8 is floating point, and vectors are 19 or, formerly, -1. */
#define MC_RULER_CLASS(value) __builtin_classify_type(value)
#define MC_RULER_IS_INTEGER(value) \
    (MC_RULER_CLASS(value) >= 1 && MC_RULER_CLASS(value) <= 5 && sizeof(value) <= sizeof(void *))
#define MC_RULER_IS_VECTOR(value)                                                              \
    (((MC_RULER_CLASS(value) == 8 && sizeof(value) <= 8) || MC_RULER_CLASS(value) == 19 ||     \
      MC_RULER_CLASS(value) == -1) &&                                                          \
     sizeof(value) <= MC_RULER_VECTOR_BYTES)

#ifdef __cplusplus

extern "C++" {
namespace mc_ruler_detail {

#define MC_RULER_INLINE __attribute__((always_inline)) inline

template <bool IsInteger, bool IsVector> struct home {};

template <class T> MC_RULER_INLINE void tie_in(T &value, home<true, false>) { __asm__ __volatile__("" : "+r"(value)); }
template <class T> MC_RULER_INLINE void tie_in(T &value, home<false, true>) {
    __asm__ __volatile__("" : MC_RULER_VECTOR_REGISTER(value));
}
template <class T> MC_RULER_INLINE void tie_in(T &value, home<false, false>) { __asm__ __volatile__("" : "+m"(value)); }

template <class T> struct is_aggregate_type { enum { value = __is_class(T) || __is_union(T) }; };
template <class T, __SIZE_TYPE__ N> struct is_aggregate_type<T[N]> { enum { value = true }; };

/* Classes and arrays stay in memory, and not all of them can be passed to the builtin. */
template <class T, bool = is_aggregate_type<T>::value> struct home_of {
    typedef home<MC_RULER_IS_INTEGER((T())), MC_RULER_IS_VECTOR((T()))> type;
};
template <class T> struct home_of<T, true> { typedef home<false, false> type; };

template <class T> MC_RULER_INLINE void tie(T &value) { tie_in(value, typename home_of<T>::type()); }
/* What cannot be written is read from memory, which the marker claims to change. */
template <class T> MC_RULER_INLINE void tie(const T &value) { __asm__ __volatile__("" : : "r"(&value) : "memory"); }

} /* namespace mc_ruler_detail */
}

#define MC_RULER_TIE_1(value) ::mc_ruler_detail::tie(value)

#else

/* An array has the class of a pointer. */
#define MC_RULER_IS_SCALAR(value) __builtin_types_compatible_p(__typeof__(value), __typeof__(((void)0, value)))

/* The branches not taken must compile too, so there a spare variable stands for the value. */
#define MC_RULER_TIE_IF(condition, constraint, spare, value) \
    if (condition) __asm__ __volatile__("" : constraint(__builtin_choose_expr(condition, value, spare)))

#define MC_RULER_TIE_1(value)                                                                             \
    do {                                                                                                  \
        double mc_ruler_spare = 0;                                                                        \
        MC_RULER_TIE_IF(MC_RULER_IS_INTEGER(value) && MC_RULER_IS_SCALAR(value), "+r", mc_ruler_spare, value); \
        else MC_RULER_TIE_IF(MC_RULER_IS_VECTOR(value), MC_RULER_VECTOR_REGISTER, mc_ruler_spare, value); \
        else __asm__ __volatile__("" : "+m"(value));                                                      \
    } while (0)

#endif
#endif
#endif
