// Offers `value` to the group, and returns what item `partner` offered.
__attribute__((noinline)) int exchange(__local int *post, int value, size_t partner)
{
    post[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return post[partner];
}
